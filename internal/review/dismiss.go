package review

import (
	"context"
	"errors"
	"fmt"

	"hypervigilant/deliver"
	"hypervigilant/internal/event"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/letta"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/project"
	"hypervigilant/internal/store"
)

// Dismiss closes a finding of the named review. It says so in the review's conversation, which is
// where the next run looks, on whatever machine.
func Dismiss(ctx context.Context, p *project.Project, name, id, why string, events event.Sink) (f store.Finding, err error) {
	s, err := open(ctx, p, name, false, events)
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
			"the agent has no review %q of project %q", name, p.Config.Project)
	}
	f, err = s.Findings.Dismiss(id, why)
	if errors.Is(err, finding.ErrUnknown) {
		return f, problem.Setup("Run `hypervigilant findings` for the ids of its open findings.", "%w in review %q", err, name)
	} else if err != nil {
		return f, err
	}
	if err := deliver.Patiently(ctx, func() error { return s.announce(ctx, f) }); err != nil {
		return f, errors.Join(fmt.Errorf("the dismissal did not reach the conversation: %w", err), s.Findings.Restore(before))
	}
	return f, s.keep(ctx, f.Route)
}

// announce succeeds once the message stands in the conversation, whether or not the model answers.
func (s *session) announce(ctx context.Context, f store.Finding) error {
	client, err := s.Connect(ctx)
	if err != nil {
		return err
	}
	ledger, _, err := s.Findings.Brief(f.Route, nil)
	if err != nil {
		return err
	}
	conversation := s.memory.nearest(f.Route)
	turn, err := client.Open(ctx, letta.SessionOptions{AgentID: s.Config.AgentID, ConversationID: conversation, Model: s.Config.Model,
		Tools: s.Findings.Tools(finding.Turn{Route: f.Route}), MaxSteps: s.Config.Limits.StepsPerTurn, Timeout: s.Config.Limits.TurnTimeout.Duration()})
	if err != nil {
		return err
	}
	defer turn.Close()
	id := deliver.NewMessageID()
	text := fmt.Sprintf("Project %q: a person dismissed finding %s. Nothing has changed, so call no tool and reply in a word.\n\n%s",
		s.Config.Project, f.ID, ledger)
	if _, err = turn.Send(ctx, id, text); err != nil {
		if taken, _ := client.HasMessage(ctx, conversation, id); taken {
			return nil
		}
	}
	return err
}
