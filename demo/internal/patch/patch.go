// Package patch reads the lines of a diff.
package patch

import (
	"cmp"
	"strings"

	"hypervigilant/internal/testkit/marks"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// Line is a line that a patch adds or removes.
type Line struct {
	Path   string
	Number int    // in the new file
	Text   string // without its line ending
}

// Lines reads the patch in a message. Of a long line that is only marked, it has the changed sentences.
func Lines(message string) (added, removed []Line) {
	for _, m := range marks.In(message) {
		added, removed = append(added, Line{m.Path, m.Line, m.New}), append(removed, Line{m.Path, m.Line, m.Old})
	}
	files, _, _ := gitdiff.Parse(strings.NewReader(message)) // a message without a patch has no lines
	for _, file := range files {
		for _, hunk := range file.TextFragments {
			number := int(hunk.NewPosition)
			for _, l := range hunk.Lines {
				line := Line{cmp.Or(file.NewName, file.OldName), number, strings.TrimRight(l.Line, "\r\n")}
				switch l.Op {
				case gitdiff.OpDelete:
					removed = append(removed, line)
					continue
				case gitdiff.OpAdd:
					added = append(added, line)
				}
				number++
			}
		}
	}
	return added, removed
}
