package deliver

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"hypervigilant/internal/change"
)

// maxListingLines bounds a listing, whatever the number of files.
const maxListingLines = 60

// listed is a change that is named without its patch.
type listed struct {
	change.Change
	added, removed int
}

// listing names the files that did not fit, by folder if they are many.
func listing(files []listed) string {
	if len(files) == 0 {
		return ""
	}
	lines := byFolder(files)
	if len(files) <= maxListingLines {
		lines = byFile(files)
	}
	if more := len(lines) - maxListingLines; more > 0 {
		lines = append(lines[:maxListingLines], fmt.Sprintf("* and %d more folders", more))
	}
	return "Not shown here; read these changes with the Diff tool:\n" + strings.Join(lines, "\n")
}

func byFile(files []listed) []string {
	lines := make([]string, len(files))
	for i, f := range files {
		name := fmt.Sprintf("%q", f.Path)
		if f.OldPath != "" {
			name = fmt.Sprintf("%q to %s", f.OldPath, name)
		}
		lines[i] = fmt.Sprintf("* %s %s (+%d -%d)", f.Event(), name, f.added, f.removed)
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

// DescribeSkipped names the files that a commit or range leaves out, for a job's note.
func DescribeSkipped(skipped []change.Skip) string {
	var lines []string
	for _, s := range skipped[:min(len(skipped), maxNamedPaths)] {
		lines = append(lines, fmt.Sprintf("Left out: %q (%s)", s.Path, s.Reason))
	}
	if more := len(skipped) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("Left out: %d more", more))
	}
	return strings.Join(lines, "\n")
}
