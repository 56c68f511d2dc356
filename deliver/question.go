package deliver

import (
	"errors"
	"fmt"

	"hypervigilant/internal/finding"
	"hypervigilant/internal/store"
)

// subject says what a message is about, or is "".
func (a *attempt) subject() (string, error) {
	writer := store.Person
	if IsGuest(a.job) {
		writer = store.Guest
	}
	switch {
	case a.job.AboutFinding != "":
		return a.Findings.Thread(a.job.AboutFinding, writer, finding.Tree{Files: a.files.Files(), Branch: a.workspace.Branch})
	case a.job.AboutPath != "":
		return fmt.Sprintf("The %s writes about the file %q.", writer, a.job.AboutPath), nil
	}
	return "", nil
}

// answerFinding adds the reply to the thread of the finding that the message was about.
// A guest's words join it only now, since they are taken back when no answer comes.
func (a *attempt) answerFinding() (err error) {
	if a.job.AboutFinding == "" {
		return nil
	}
	if IsGuest(a.job) {
		_, err = a.Findings.Reply(a.job.AboutFinding, store.Guest, a.job.Note)
	}
	if err == nil {
		_, err = a.Findings.Reply(a.job.AboutFinding, store.Agent, a.turn.Reply)
	}
	if errors.Is(err, finding.ErrUnknown) {
		return nil
	}
	return err
}
