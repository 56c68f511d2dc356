// Package pretend holds what the demos' stand-in models are made of. Each works its answer out from
// the diff that it was sent, by a few rules, and says that it is a stand-in.
package pretend

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"hypervigilant/internal/standin"
	"hypervigilant/internal/ui"
)

// Label starts every reply.
const Label = "[stand-in]"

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

// Summary says what a message's patch does.
func Summary(message string) string {
	added, removed := Lines(message)
	if len(removed) == 0 {
		return fmt.Sprintf("I read %s.", ui.Count(len(added), "new line"))
	}
	return fmt.Sprintf("I read %s in place of %d.", ui.Count(len(added), "new line"), len(removed))
}

// Say is a labelled reply.
func Say(text string) standin.Step { return standin.Say(Label + " " + strings.TrimSpace(text)) }
