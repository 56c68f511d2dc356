package ui

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"hypervigilant/internal/event"
)

// turns keeps the output of turns that run side by side apart. A turn that runs alone streams its
// reply. Beside others, a reply is printed in one piece when its turn next does something, and a
// heading says whose output follows. No turn ever waits for another.
type turns struct {
	mu      sync.Mutex // held while an event is shown, and before Terminal.mu
	running map[int64]*runningTurn
	last    int64 // the turn that printed last
}

type runningTurn struct {
	route string
	reply strings.Builder // not printed yet
}

func (t *Terminal) showTurn(e event.Event) {
	t.turns.mu.Lock()
	defer t.turns.mu.Unlock()
	if t.turns.running[e.Turn] == nil && (e.Kind == event.TurnStart || e.Kind == event.Reply) {
		t.turns.running[e.Turn] = &runningTurn{route: e.Route}
	}
	if e.Kind == event.Reply {
		if t.turns.running[e.Turn].reply.WriteString(e.Text); len(t.turns.running) > 1 {
			return
		}
	}
	t.printReply(e.Turn)
	switch {
	case e.Kind == event.Reply:
	case e.Kind == event.ToolCall && e.Text == "":
		t.Progress("The agent is working: " + e.Tool)
	case e.Kind == event.TurnStart || e.Kind == event.TurnEnd || e.Kind == event.TurnFail:
		t.showBoundary(e)
	case e.Kind == event.Warning:
		t.announce(e.Turn)
		t.show(e)
	default:
		t.Progress("")
		t.announce(e.Turn)
		t.do(t.out, t.endReply)
		t.show(e)
	}
}

// showBoundary shows the start or the end of a turn, which names it without a heading.
func (t *Terminal) showBoundary(e event.Event) {
	t.Progress("")
	t.do(t.out, t.endReply)
	t.show(e)
	if t.turns.last = e.Turn; e.Kind != event.TurnStart {
		delete(t.turns.running, e.Turn)
	}
	if len(t.turns.running) > 0 {
		t.Progress("Waiting for the agent")
	}
}

// printReply prints what a turn has said since it last printed.
func (t *Terminal) printReply(id int64) {
	turn := t.turns.running[id]
	if turn == nil || turn.reply.Len() == 0 {
		return
	}
	text := turn.reply.String()
	turn.reply.Reset()
	t.Progress("")
	t.announce(id)
	t.do(t.out, func() { t.streamReply(text) })
}

// announce prints a heading, unless the last output was this turn's too.
func (t *Terminal) announce(id int64) {
	if turn := t.turns.running[id]; turn != nil && t.turns.last != id {
		t.do(t.out, t.endReply)
		t.Notef("%s", Dim(fmt.Sprintf("turn %d, %s:", id, turn.route)))
		t.turns.last = id
	}
}

// printReplies comes before a question, which the agent may have explained in its reply.
func (t *Terminal) printReplies() {
	t.turns.mu.Lock()
	defer t.turns.mu.Unlock()
	for _, id := range slices.Sorted(maps.Keys(t.turns.running)) {
		t.printReply(id)
	}
}
