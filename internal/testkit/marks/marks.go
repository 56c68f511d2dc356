// Package marks reads the notes in which a message marks the changed words of a long line.
// With them, and the patch, whoever stands in for a model can follow a file exactly.
package marks

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var (
	note    = regexp.MustCompile(`(?m)^# (.+?): line (\d+)(?: \(was (\d+)\))?, from column (\d+): (.*)$`)
	changed = regexp.MustCompile(`\[-(.+?)-\]|\{\+(.+?)\+\}`)
)

// Mark is one changed sentence.
type Mark struct {
	Path          string // the new one
	Line, OldLine int
	Column        int
	Old, New      string
}

// In lists the marks of a message.
func In(message string) (all []Mark) {
	for _, found := range note.FindAllStringSubmatch(message, -1) {
		m := Mark{Path: found[1], Old: changed.ReplaceAllString(found[5], "$1"), New: changed.ReplaceAllString(found[5], "$2")}
		if unquoted, err := strconv.Unquote(m.Path); err == nil {
			m.Path = unquoted
		}
		_, _ = fmt.Sscan(found[2]+" "+cmp.Or(found[3], found[2])+" "+found[4], &m.Line, &m.OldLine, &m.Column) // they are digits
		all = append(all, m)
	}
	return all
}

// Apply changes the old text of a file. The marks go in order, and before the patch.
func (m Mark) Apply(text string) (string, error) {
	lines := strings.SplitAfter(text, "\n")
	if m.OldLine > len(lines) || m.Column > len(lines[m.OldLine-1])+1 {
		return "", fmt.Errorf("%+v lies outside the text", m)
	}
	line := lines[m.OldLine-1]
	rest, ok := strings.CutPrefix(line[m.Column-1:], m.Old)
	if !ok {
		return "", fmt.Errorf("%+v does not fit the line %q", m, line)
	}
	lines[m.OldLine-1] = line[:m.Column-1] + m.New + rest
	return strings.Join(lines, ""), nil
}
