// Package patch reads the lines of a diff.
package patch

import (
	"cmp"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// Line is a line that a patch adds or removes.
type Line struct {
	Path   string
	Number int    // in the new file
	Text   string // without its line ending
}

// Lines reads the patch at the end of a message.
func Lines(message string) (added, removed []Line) {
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
