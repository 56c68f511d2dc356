package check

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"hypervigilant/internal/diff"
	"hypervigilant/internal/drive"
	"hypervigilant/internal/secret"
	"hypervigilant/internal/selection"
)

const (
	withheld = "[withheld: about a closed file]"
	// Shorter lines and values turn up everywhere by chance.
	minLine, minValue = 10, 6
	// maxCompared is how much of a line identifies it. Tools shorten the lines that they quote.
	maxCompared = 40
	// maxRead bounds how much of closed files is read for one check.
	maxRead = 8 << 20
)

// screen masks and bounds what a check has printed, for the person and for the agent.
//
// A linter goes over closed files too and quotes them, and a failing test prints its settings. So the agent
// gets no line that names a closed file, or that repeats a line of one so named, or of a secret file in the root.
// The secret values in those files and in the environment are masked even without their keys.
func (c *Checker) screen(ctx context.Context, in Folder, printed *capture) (forPerson, forAgent string, err error) {
	text := printed.text()
	closed, err := findClosed(ctx, in, text)
	if err != nil {
		return "", "", err
	}
	var values []string
	for _, entry := range os.Environ() {
		values = append(values, c.secretsIn("", entry)...)
	}
	for name, content := range closed.contents {
		values = append(values, c.secretsIn(name, content)...)
	}
	masked := maskValues(c.Secrets.Mask("", text), values)
	return ends(masked, printed.total), ends(closed.withhold(text, masked), printed.total), nil
}

func maskValues(text string, values []string) string {
	slices.SortFunc(values, func(a, b string) int { return len(b) - len(a) }) // one may hold another
	var pairs []string
	for _, value := range values {
		if len(value) >= minValue && !strings.Contains(secret.Placeholder, value) {
			pairs = append(pairs, value, secret.Placeholder)
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// closedFiles are those that an output may have come from.
type closedFiles struct {
	root     string
	names    map[string]bool   // from the root
	contents map[string]string // of as many as maxRead allows
}

func findClosed(ctx context.Context, in Folder, text string) (*closedFiles, error) {
	closed := &closedFiles{root: in.Root(), names: map[string]bool{}, contents: map[string]string{}}
	candidates := closed.pathsIn(text)
	entries, _ := os.ReadDir(closed.root) // a check can fail because the folder is gone
	for _, entry := range entries {
		candidates = append(candidates, entry.Name())
	}
	slices.Sort(candidates)
	var files []string
	sizes := map[string]int64{}
	for _, name := range slices.Compact(candidates) {
		if info, err := os.Stat(filepath.Join(closed.root, name)); err == nil && drive.IsRegular(info) {
			files, sizes[name] = append(files, name), info.Size()
		}
	}
	slices.SortFunc(files, func(a, b string) int { return cmp.Compare(sizes[a], sizes[b]) })
	reasons, err := in.Access().Check(ctx, files)
	room := int64(maxRead)
	for i, name := range files {
		if reasons[i] == selection.Open {
			continue
		}
		closed.names[name] = true
		// Other closed files in the root are not compared: an ignored log may be a copy of this very output.
		if isSource := reasons[i].IsSecret() || strings.Contains(text, name); isSource && sizes[name] <= room {
			data, _ := os.ReadFile(filepath.Join(closed.root, name)) // what we cannot read, the check could not either
			closed.contents[name], room = diff.Decode(data), room-sizes[name]
		}
	}
	return closed, err
}

// pathsIn lists what could be paths below the root. One with spaces is found where a separator stands on both sides.
func (f *closedFiles) pathsIn(text string) (paths []string) {
	text = strings.ReplaceAll(filepath.ToSlash(text), filepath.ToSlash(f.root)+"/", ":")
	isSeparator := func(r rune) bool { return strings.ContainsRune("\n\t:,;\"'`()[]<>=|", r) }
	for part := range strings.FieldsFuncSeq(text, isSeparator) {
		for _, word := range append(strings.FieldsFunc(part, unicode.IsSpace), strings.TrimSpace(part)) {
			word = strings.TrimPrefix(strings.TrimRight(word, "."), "./")
			if strings.ContainsAny(word, "./") && fs.ValidPath(word) {
				paths = append(paths, word)
			}
		}
	}
	return paths
}

// withhold drops from masked the lines that are about closed files in text. Masking keeps each line's number.
func (f *closedFiles) withhold(text, masked string) string {
	starts := map[string]bool{} // of the closed files' lines
	for _, content := range f.contents {
		for line := range strings.Lines(content) {
			if line = strings.TrimSpace(line); len(line) >= minLine {
				starts[line[:min(len(line), maxCompared)]] = true
			}
		}
	}
	lines := strings.Split(masked, "\n")
	for i, line := range strings.Split(text, "\n") {
		if repeats(line, starts) || slices.ContainsFunc(f.pathsIn(line), func(name string) bool { return f.names[name] }) {
			lines[i] = withheld
		}
	}
	return strings.Join(slices.CompactFunc(lines, func(a, b string) bool { return a == withheld && b == withheld }), "\n")
}

// repeats reports whether a piece of line is the start of a closed file's line.
func repeats(line string, starts map[string]bool) bool {
	for from := range len(line) {
		for to := from + minLine; to <= min(len(line), from+maxCompared); to++ {
			if starts[line[from:to]] {
				return true
			}
		}
	}
	return false
}
