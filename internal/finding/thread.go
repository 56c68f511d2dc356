package finding

import (
	"errors"
	"fmt"
	"strings"

	"hypervigilant/internal/store"
)

// Thread is what a message says of the finding that its writer has replied to: the finding as it
// stands in tree, and what was said about it before. It is "" for one that has since been dropped.
func (tr *Tracker) Thread(id string, writer store.Author, tree Tree) (string, error) {
	l, err := tr.Get(id, tree)
	if errors.Is(err, ErrUnknown) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	var text strings.Builder
	fmt.Fprintf(&text, "The %s writes about your finding %s (%s, %s), at %s: %q\n", writer, l.ID, l.Severity, l.State, describePlace(l.Finding), l.Message)
	earlier := l.Thread
	if n := len(earlier); n > 0 && writer == store.Person && earlier[n-1].From == store.Person {
		earlier = earlier[:n-1] // it is the message itself, which for a guest is added only with the answer
	}
	for _, reply := range earlier {
		fmt.Fprintf(&text, "* Earlier, %s: %q\n", reply.From, reply.Text)
	}
	text.WriteString("Check the file before you answer. Call ResolveFinding if it is wrong or you have fixed it; otherwise say why it stands.")
	return text.String(), nil
}
