// Package notify tells a person who is not looking of new findings, and of delivery that has stayed stuck.
//
// A Notifier has two outlets, the desktop and a command. Each has a queue and a pace of its own, so that neither
// holds up the other, or delivery.
package notify

import (
	"context"
	"sync"
	"time"

	"hypervigilant/internal/config"
	"hypervigilant/internal/event"
	"hypervigilant/internal/finding"
)

// closePatience is how long the end of a run waits for what is still to be told.
const closePatience = 5 * time.Second

// Options say who is told of what.
type Options struct {
	config.Notify // its command must be trusted
	Project       string
	Dir           string       // where the command runs
	Warn          func(string) // hears that an outlet has failed
}

// Notifier is safe for concurrent use.
type Notifier struct {
	opts    Options
	outlets []*outlet
	abort   context.CancelFunc

	mu       sync.Mutex
	found    map[int64][]event.Event // by the turn, which is still running
	obstacle string
	stuck    *time.Timer // nil without an obstacle
}

// New returns a notifier that must be closed.
func New(opts Options) *Notifier {
	n := &Notifier{opts: opts, found: map[int64][]event.Event{}}
	var ctx context.Context
	ctx, n.abort = context.WithCancel(context.Background())
	if opts.Desktop {
		n.outlets = append(n.outlets, desktopOutlet())
	}
	if opts.Command != "" {
		n.outlets = append(n.outlets, commandOutlet(opts.Command, opts.Dir))
	}
	for _, o := range n.outlets {
		o.start(ctx, opts.Warn)
	}
	return n
}

// Hear takes any event. A turn's new findings are told together, at its end.
func (n *Notifier) Hear(e event.Event) {
	n.mu.Lock()
	defer n.mu.Unlock()
	switch {
	case e.Kind == event.Finding && !e.Finding.Repeated && finding.Rank(e.Finding.Severity) >= finding.Rank(n.opts.On):
		n.found[e.Turn] = append(n.found[e.Turn], e)
	case e.Kind == event.TurnEnd || e.Kind == event.TurnFail:
		n.tell(n.found[e.Turn]...)
		delete(n.found, e.Turn)
	}
}

// Obstacle takes why delivery waits, or "" when it does not. A wait that lasts is told once, whatever its reason becomes.
func (n *Notifier) Obstacle(why string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	switch n.obstacle = why; {
	case why != "" && n.stuck == nil:
		n.stuck = time.AfterFunc(n.opts.StuckAfter.Duration(), n.tellStuck)
	case why == "" && n.stuck != nil:
		n.stuck.Stop()
		n.stuck = nil
	}
}

func (n *Notifier) tellStuck() {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.obstacle != "" {
		n.tell(event.Event{Kind: event.Waiting, Time: time.Now(), Project: n.opts.Project, Text: n.obstacle})
	}
}

func (n *Notifier) tell(events ...event.Event) {
	for _, o := range n.outlets {
		o.add(events)
	}
}

// Close gives the outlets a moment to empty.
func (n *Notifier) Close() {
	n.Obstacle("")
	defer n.abort()
	for _, o := range n.outlets {
		o.finish()
	}
	expired := time.After(closePatience)
	for _, o := range n.outlets {
		select {
		case <-o.ended:
		case <-expired:
			return
		}
	}
}
