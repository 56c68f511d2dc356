package deliver

import (
	"context"
	"crypto/rand"
	"iter"

	"hypervigilant/internal/event"
	"hypervigilant/internal/letta"
	"hypervigilant/internal/store"
)

// DryAgent is the Agent of --dry-run. It shows each message as an event, and contacts nobody.
type DryAgent struct{ Events event.Sink }

// Connect knows nothing of the model, so the window that was last seen stays in force.
func (DryAgent) Connect(context.Context) (letta.Model, error) { return letta.Model{}, nil }

// Create makes an id up.
func (DryAgent) Create(context.Context, string) (string, error) { return rand.Text(), nil }

// Open returns a session that shows what it is sent.
func (a DryAgent) Open(_ context.Context, job *store.Job, _ letta.SessionOptions) (Session, error) {
	return drySession{a.Events, job}, nil
}

// Sent is empty, so a message that may have arrived is shown again.
func (DryAgent) Sent(context.Context, string) iter.Seq2[letta.Message, error] {
	return func(func(letta.Message, error) bool) {}
}

// Close has nothing to end.
func (DryAgent) Close() {}

type drySession struct {
	events event.Sink
	job    *store.Job
}

// Send answers as an agent would that needs no second message.
func (s drySession) Send(_ context.Context, messageID, text string) (letta.Outcome, error) {
	s.events(event.Event{Kind: event.Message, Route: s.job.Route, Trigger: string(s.job.Trigger), Commit: s.job.Commit,
		Files: event.Files(s.job.Changes), Text: text})
	return letta.Outcome{MessageID: messageID, Reply: "Verdict: clean"}, nil
}

func (drySession) Settle(context.Context) (*letta.Outcome, error) { return nil, nil }
func (drySession) CanRejoin() bool                                { return false }
func (drySession) Summarise(context.Context) (string, error)      { return "", nil }
func (drySession) Close()                                         {}
