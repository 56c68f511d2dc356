// Package pretend holds what the demos' stand-in models are made of. Each works its answer out from
// the diff that it was sent, by a few rules, and says that it is a stand-in.
package pretend

import (
	"fmt"
	"strings"

	"hypervigilant/demo/internal/patch"
	"hypervigilant/internal/display"
	"hypervigilant/internal/testkit/standin"
)

// Summary says what a message's patch does.
func Summary(message string) string {
	added, removed := patch.Lines(message)
	if len(removed) == 0 {
		return fmt.Sprintf("I read %s.", display.Count(len(added), "new line"))
	}
	return fmt.Sprintf("I read %s in place of %d.", display.Count(len(added), "new line"), len(removed))
}

// Say is a labelled reply.
func Say(text string) standin.Step { return standin.Say("[stand-in] " + strings.TrimSpace(text)) }
