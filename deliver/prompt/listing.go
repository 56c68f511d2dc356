package prompt

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"hypervigilant/internal/change"
)

// maxListingLines bounds a list, whatever the number of files.
const maxListingLines = 60

// listed is a line in a list of changes.
type listed struct {
	change.Change
	added, removed int
	why            string // it is shortened
}

// lists names every changed file once, under a heading that says how it is given.
func (f *files) lists(leftOut []change.Skip) []string {
	var shown []listed
	for _, s := range f.shown {
		shown = append(shown, listed{Change: s.Change, added: s.patch.Added, removed: s.patch.Removed})
	}
	var skipped []string
	for _, s := range leftOut {
		if s.Path == "" {
			skipped = append(skipped, "* "+s.Reason)
		} else {
			skipped = append(skipped, fmt.Sprintf("* %q (%s)", s.Path, s.Reason))
		}
	}
	return []string{
		list("Changed files:", describe(shown)),
		list("You have seen these changes already, so check only that they fit the commit's message:", describe(f.seen)),
		list("Only named, as they are seldom worth reading; Diff shows them:", describe(f.shortened)),
		list("Not shown here; read these changes with the Diff tool:", describe(f.unfitted)),
		list("Left out, though also changed:", skipped),
	}
}

func list(heading string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	if more := len(lines) - maxListingLines; more > 0 {
		lines = append(lines[:maxListingLines], fmt.Sprintf("* and %d more", more))
	}
	return heading + "\n" + strings.Join(lines, "\n")
}

// describe has a line for each file, or for each folder if they are many.
func describe(files []listed) []string {
	if len(files) > maxListingLines {
		return byFolder(files)
	}
	lines := make([]string, len(files))
	for i, f := range files {
		name := fmt.Sprintf("%q", f.Path)
		if f.OldPath != "" {
			name = fmt.Sprintf("%q to %s", f.OldPath, name)
		}
		if lines[i] = fmt.Sprintf("* %s %s (+%d -%d)", f.Event(), name, f.added, f.removed); f.why != "" {
			lines[i] += ": " + f.why
		}
	}
	return lines
}

// byFolder groups the files by the deepest folders that keep the listing short.
func byFolder(files []listed) []string {
	depth := 0
	for _, f := range files {
		depth = max(depth, strings.Count(f.Path, "/"))
	}
	folders := group(files, depth)
	for ; depth > 1 && len(folders) > maxListingLines; depth-- {
		folders = group(files, depth-1)
	}
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		sum := folders[name]
		lines = append(lines, fmt.Sprintf("* %q: %d files (+%d -%d)", name, sum.files, sum.added, sum.removed))
	}
	return lines
}

type tally struct{ files, added, removed int }

func group(files []listed, depth int) map[string]tally {
	folders := map[string]tally{}
	for _, f := range files {
		parts := strings.SplitAfterN(f.Path, "/", depth+1)
		name := strings.Join(parts[:len(parts)-1], "")
		if name == "" {
			name = "./"
		}
		sum := folders[name]
		folders[name] = tally{sum.files + 1, sum.added + f.added, sum.removed + f.removed}
	}
	return folders
}
