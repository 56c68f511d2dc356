package main

import (
	"sync"
	"time"

	"hypervigilant/internal/event"
)

// state is what the watcher is doing.
type state string

const (
	starting  state = "starting"
	listening state = "listening"
	receiving state = "receiving"
	working   state = "working"
	finished  state = "finished"
	failed    state = "failed"
	offline   state = "offline"
)

const (
	maxEntries = 30
	// noTurnAfter is when a save is taken to have changed nothing, as one does that was taken back at once.
	noTurnAfter = 30 * time.Second
)

// panel is the side panel. Its words are all our own: nothing from the model, an error or a path gets in.
type panel struct {
	State   state   `json:"state"`
	StandIn bool    `json:"standIn"`
	Entries []entry `json:"entries"` // newest first
}

type entry struct {
	Time time.Time `json:"time"`
	Kind string    `json:"kind"` // a state, "saved" or "revised"
	Text string    `json:"text"`
}

type activity struct {
	changed func()

	mu    sync.Mutex
	panel panel
	moves int // counts changes of state
}

func newActivity(changed func()) *activity {
	a := &activity{changed: changed}
	a.enter(starting, "Starting the watcher.")
	return a
}

func (a *activity) latest() panel {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.panel
}

// hear follows the watcher by the kind of each event alone.
func (a *activity) hear(kind event.Kind) {
	a.update(func() {
		now := a.panel.State
		switch {
		case kind == event.Watching && now == starting:
			a.move(listening, "Watching "+documentName+".")
		case kind == event.Saved && (now == listening || now == finished):
			a.receive()
		case kind == event.TurnStart:
			a.move(working, "The agent has the diff.")
		case kind == event.TurnEnd:
			a.move(finished, "The agent is done.")
		case kind == event.TurnFail:
			a.move(failed, "The turn failed. The terminal says why.")
		case kind == event.Waiting && now != failed && now != offline:
			a.move(offline, "Saves wait until the agent can take them.")
		case kind == event.Recovered && (now == failed || now == offline):
			a.move(listening, "The agent is back.")
		}
	})
}

func (a *activity) receive() {
	a.move(receiving, "Change noticed.")
	moves := a.moves
	time.AfterFunc(noTurnAfter, func() {
		a.update(func() {
			if a.moves == moves {
				a.move(listening, "Nothing was sent.")
			}
		})
	})
}

func (a *activity) enter(next state, text string) { a.update(func() { a.move(next, text) }) }
func (a *activity) note(kind, text string)        { a.update(func() { a.add(kind, text) }) }
func (a *activity) setStandIn(is bool)            { a.update(func() { a.panel.StandIn = is }) }

func (a *activity) update(change func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change()
	a.changed()
}

func (a *activity) move(next state, text string) {
	a.panel.State = next
	a.moves++
	a.add(string(next), text)
}

func (a *activity) add(kind, text string) {
	older := a.panel.Entries[:min(len(a.panel.Entries), maxEntries-1)]
	a.panel.Entries = append([]entry{{time.Now(), kind, text}}, older...)
}
