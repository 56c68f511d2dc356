package deliver

import (
	"slices"
	"sync"

	"hypervigilant/internal/event"
	"hypervigilant/internal/secret"
	"hypervigilant/internal/store"
)

// narrator tells a turn as events. It says nothing of a retry until the agent
// answers, so that a night offline leaves a short log.
type narrator struct {
	events  event.Sink
	secrets *secret.Filter
	turn    *store.Turn

	mu       sync.Mutex
	started  bool
	stream   *secret.Stream
	reported []event.Issue
}

func newNarrator(events event.Sink, secrets *secret.Filter, turn *store.Turn, isRetry bool) *narrator {
	n := &narrator{events: events, secrets: secrets, turn: turn}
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
	n.add(event.Event{Kind: event.ToolCall, Tool: n.secrets.Mask("", tool), Text: n.secrets.Mask("", refusal)})
}

func (n *narrator) warn(text string) { n.add(event.Event{Kind: event.Warning, Text: text}) }

// add tells any other event as part of the turn.
func (n *narrator) add(e event.Event) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.tell(e)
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

func (n *narrator) end(failure error, remarks []event.Event) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.stream.Flush()
	switch {
	case failure == nil:
		n.tell(event.Event{Kind: event.TurnEnd, Usage: &n.turn.Usage})
	case n.turn.Outcome == store.Unread:
		n.tell(event.Event{Kind: event.TurnEnd, Outcome: string(store.Unread), Usage: &n.turn.Usage})
		n.tell(event.Event{Kind: event.Warning, Text: withCure(n.turn.Problem, failure)})
	case n.started:
		n.tell(event.Event{Kind: event.TurnFail, Outcome: string(n.turn.Outcome), Text: n.turn.Problem})
	}
	for _, e := range remarks {
		e.Text = n.secrets.Mask("", e.Text)
		n.events(e)
	}
}

func (n *narrator) start() {
	if !n.started {
		n.started = true
		n.tell(event.Event{Kind: event.TurnStart, Trigger: string(n.turn.Trigger), Commit: n.turn.Commit, Files: n.turn.Files})
	}
}

func (n *narrator) tell(e event.Event) {
	n.start()
	e.Turn, e.Route = n.turn.ID, n.turn.Route
	n.events(e)
}
