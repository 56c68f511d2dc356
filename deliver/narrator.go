package deliver

import (
	"slices"
	"sync"

	"hypervigilant/internal/event"
	"hypervigilant/internal/secret"
	"hypervigilant/internal/store"
)

// narrator tells a turn as events. It says nothing of a retry until the agent
// stirs, so that a night offline leaves a short log.
type narrator struct {
	events  event.Sink
	secrets *secret.Filter
	record  *store.Turn

	mu       sync.Mutex
	started  bool
	stream   *secret.Stream
	reported []event.Issue
}

func newNarrator(events event.Sink, secrets *secret.Filter, record *store.Turn, isRetry bool) *narrator {
	n := &narrator{events: events, secrets: secrets, record: record}
	n.stream = secrets.Stream(func(text string) { n.tell(event.Event{Kind: event.Reply, Text: text}) })
	if !isRetry {
		n.start()
	}
	return n
}

func (n *narrator) reply(text string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.stream.Write(text)
}

// pause prints the reply so far, ahead of whatever a tool prints.
func (n *narrator) pause() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.start()
	n.stream.Flush()
}

func (n *narrator) used(tool, refusal string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.tell(event.Event{Kind: event.ToolCall, Tool: n.secrets.Mask("", tool), Text: n.secrets.Mask("", refusal)})
}

func (n *narrator) found(issue event.Issue) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.reported = append(n.reported, issue)
	n.tell(event.Event{Kind: event.Finding, Finding: &issue})
}

func (n *narrator) findings() []event.Issue {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.reported)
}

func (n *narrator) end(failure error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.stream.Flush()
	switch {
	case failure == nil:
		n.tell(event.Event{Kind: event.TurnEnd, Usage: &n.record.Usage})
	case n.started:
		n.tell(event.Event{Kind: event.TurnFail, Outcome: string(n.record.Outcome), Text: n.record.Problem})
	}
}

func (n *narrator) start() {
	if !n.started {
		n.started = true
		n.tell(event.Event{Kind: event.TurnStart, Trigger: string(n.record.Trigger), Commit: n.record.Commit, Files: n.record.Files})
	}
}

func (n *narrator) tell(e event.Event) {
	n.start()
	e.Turn, e.Route = n.record.ID, n.record.Route
	n.events(e)
}
