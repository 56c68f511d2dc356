package deliver

import (
	"errors"
	"fmt"
	"strings"

	"hypervigilant/internal/finding"
	"hypervigilant/internal/store"
)

// subject says what a message is about, or is "".
func (a *attempt) subject() (text string, err error) {
	switch {
	case a.job.AboutFinding != "":
		text, err = a.Findings.Thread(a.job.AboutFinding, finding.Tree{Files: a.files.Files(), Branch: a.workspace.Branch})
	case a.job.AboutPath != "":
		text = fmt.Sprintf("The person writes about the file %q.", a.job.AboutPath)
	}
	if rest, ok := strings.CutPrefix(text, "The person"); ok && IsGuest(a.job) {
		text = "A coding agent" + rest
	}
	return text, err
}

// answerFinding adds the reply to the thread of the finding that the message was about.
// A guest's words join it only now, since they are taken back when no answer comes.
func (a *attempt) answerFinding() (err error) {
	if a.job.AboutFinding == "" {
		return nil
	}
	if IsGuest(a.job) {
		_, err = a.Findings.Reply(a.job.AboutFinding, GuestAuthor, a.job.Note)
	}
	if err == nil {
		_, err = a.Findings.Reply(a.job.AboutFinding, store.Agent, a.turn.Reply)
	}
	if errors.Is(err, finding.ErrUnknown) {
		return nil
	}
	return err
}
