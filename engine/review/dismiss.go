package review

import (
	"context"
	"embed"
	"errors"
	"fmt"

	"hypervigilant/deliver"
	"hypervigilant/engine/intake"
	"hypervigilant/internal/event"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
)

// Dismiss closes a finding of the named review. It says so in the review's conversation, which is
// where the next run looks, on whatever machine.
func Dismiss(ctx context.Context, runner *deliver.Runner, checkout *intake.Folder, name, id, why string) (f store.Finding, err error) {
	s, err := open(ctx, runner, name, deliver.Workspace{Guard: checkout.Guard, Files: embed.FS{}})
	if err != nil {
		return f, err
	}
	defer s.close()
	before, err := s.recall(ctx)
	if err != nil {
		return f, err
	}
	if len(s.memory.byRoute) == 0 {
		return f, problem.Setup("Give the name that `review` ran with: its --conversation, or the branch.",
			"the agent has no review %q of project %q", name, s.Config.Project)
	}
	f, err = s.Findings.Dismiss(id, why)
	if errors.Is(err, finding.ErrUnknown) {
		return f, problem.Setup("Run `hypervigilant findings` for the ids of its open findings.", "%w in review %q", err, name)
	} else if err != nil {
		return f, err
	}
	if err := s.announce(ctx, f); err != nil {
		return f, errors.Join(fmt.Errorf("the dismissal did not reach the conversation: %w", err), s.Findings.Restore(before))
	}
	return f, s.keep(ctx, f.Route)
}

// announce succeeds once the message stands in the conversation, whether or not the model answers.
func (s *session) announce(ctx context.Context, f store.Finding) error {
	s.Events, s.Limits.TokensPerDay = func(event.Event) {}, 0
	job := &store.Job{Route: f.Route, Trigger: store.Dismissal, Note: f.ID}
	_, err := s.Deliver(ctx, job)
	if err != nil {
		if arrived, _ := s.HasArrived(ctx, job); arrived {
			return nil
		}
	}
	return err
}
