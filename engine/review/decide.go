package review

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hypervigilant/deliver"
	"hypervigilant/engine/intake"
	"hypervigilant/internal/event"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
)

// ErrUnknown means that the server has no conversation of a review.
var ErrUnknown = errors.New("the agent has no review")

// A Decision is what a person does with a finding: dismiss it, or reopen it.
type Decision func(tracker *finding.Tracker, id string) (store.Finding, error)

// Decide changes findings of the named review. It says so in the review's conversation, which is
// where the next run looks, on whatever machine. If that fails, the findings stay as they were.
func Decide(ctx context.Context, runner *deliver.Runner, checkout *intake.Folder, name string, ids []string, decision Decision) error {
	s, err := open(ctx, runner, name, deliver.Workspace{Guard: checkout.Guard, Files: embed.FS{}})
	if err != nil {
		return err
	}
	defer s.close()
	ledger, err := s.readServer(ctx)
	if err != nil {
		return err
	}
	if len(s.onServer.byRoute) == 0 {
		return problem.Setup("Give the name that `review` ran with: its --conversation, or the branch.",
			"%w %q of project %q", ErrUnknown, name, s.Config.Project)
	}
	if err := s.restore(ctx, ledger); err != nil {
		return err
	}
	before, err := s.findingsWith(ids)
	if err != nil {
		return err
	}
	for _, id := range ids {
		if _, err := decision(s.Findings, id); err != nil {
			return err
		}
	}
	route := before[0].Route
	if err := s.announce(ctx, route, ids); err != nil {
		return errors.Join(fmt.Errorf("the review's conversation could not be told: %w", err),
			s.Store.Update(func(tx *store.Tx) error { return tx.PutFindings(before...) }))
	}
	return s.writeServer(ctx, route)
}

func (s *session) findingsWith(ids []string) (found []store.Finding, _ error) {
	all, err := s.Store.Findings()
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		i := slices.IndexFunc(all, func(f store.Finding) bool { return f.ID == id && f.Reviews[s.onServer.name] != "" })
		if i < 0 {
			return nil, problem.Setup("Run `hypervigilant findings` for the ids of its open findings.",
				"%w %q in review %q", finding.ErrUnknown, id, s.onServer.name)
		}
		found = append(found, all[i])
	}
	return found, nil
}

// announce succeeds once the message stands in the conversation, whether or not the model answers.
func (s *session) announce(ctx context.Context, route string, ids []string) error {
	s.Events, s.Limits.TokensPerDay = func(event.Event) {}, 0
	job := &store.Job{Route: route, Trigger: store.Dismissal, Note: strings.Join(ids, ", ")}
	_, err := s.Deliver(ctx, job)
	if err != nil {
		if arrived, _ := s.HasArrived(ctx, job); arrived {
			return nil
		}
	}
	return err
}
