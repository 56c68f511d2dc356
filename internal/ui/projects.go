package ui

import (
	"cmp"
	"strings"
	"sync"

	"hypervigilant/internal/event"
)

// ProjectEvents is Events for many projects at once. As text it is a log: each line names its project, and a
// reply is printed whole when its turn ends.
func (t *Terminal) ProjectEvents(asJSON bool) event.Sink {
	type turn struct {
		project string
		id      int64
	}
	var mu sync.Mutex
	replies, single := map[turn][]string{}, t.Events(asJSON)
	return func(e event.Event) {
		switch {
		case e.Kind == event.Progress:
			return
		case asJSON || e.Project == "":
			single(e)
			return
		}
		mu.Lock()
		defer mu.Unlock()
		switch key := (turn{e.Project, e.Turn}); e.Kind {
		case event.Reply:
			replies[key] = append(replies[key], e.Text)
		case event.TurnEnd, event.TurnFail:
			if reply := strings.TrimSpace(strings.Join(replies[key], "")); reply != "" {
				t.Printf("%s %s\n", Bold(e.Project+":"), indent(reply))
			}
			delete(replies, key)
		}
		t.logLine(e)
	}
}

func (t *Terminal) logLine(e event.Event) {
	name := Bold(e.Project + ":")
	switch e.Kind {
	case event.Info:
		t.Notef("%s %s", name, e.Text)
	case event.Warning, event.Waiting, event.Recovered, event.Check:
		t.Notef("%s %s %s", name, label(string(e.Kind), e.Route), indent(strings.TrimSpace(e.Text)))
	case event.Edit:
		t.Printf("%s the agent wrote %s\n", name, listFiles(e.Files))
	case event.Finding:
		f := e.Finding
		t.Printf("%s %s: %s %s %s\n", name, f.Place(), Severity(f.Severity), indent(f.Message), Dim("["+f.ID+"]"))
	case event.TurnStart:
		t.Notef("%s turn %d to %s: %s", name, e.Turn, e.Route, subject(e))
	case event.TurnEnd, event.TurnFail:
		t.Notef("%s turn %d %s%s", name, e.Turn, cmp.Or(e.Outcome, "done"), tokens(e.Usage))
	default: // `log` and `memory` have the rest
	}
}
