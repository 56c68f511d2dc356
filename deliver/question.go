package deliver

import (
	"errors"
	"fmt"

	"hypervigilant/internal/finding"
	"hypervigilant/internal/store"
)

// subject says what a person's message is about, or is "".
func (a *attempt) subject() (string, error) {
	switch {
	case a.job.AboutFinding != "":
		return a.Findings.Thread(a.job.AboutFinding, finding.Tree{Files: a.files.Files(), Branch: a.workspace.Branch})
	case a.job.AboutPath != "":
		return fmt.Sprintf("The person writes about the file %q.", a.job.AboutPath), nil
	}
	return "", nil
}

// answerFinding adds the reply to the thread of the finding that the person wrote about.
func (a *attempt) answerFinding() error {
	if a.job.AboutFinding == "" {
		return nil
	}
	_, err := a.Findings.Reply(a.job.AboutFinding, store.Agent, a.turn.Reply)
	if errors.Is(err, finding.ErrUnknown) {
		return nil
	}
	return err
}
