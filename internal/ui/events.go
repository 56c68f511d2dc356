package ui

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"hypervigilant/internal/event"
)

// maxListed is the most files that one line names.
const maxListed = 5

// Events returns the sink for a run: text for people, or one JSON object a line.
func (t *Terminal) Events(asJSON bool) event.Sink {
	return func(e event.Event) {
		if e.Time.IsZero() {
			e.Time = time.Now()
		}
		switch {
		case e.Kind == event.Progress:
			t.Progress(e.Text)
		case asJSON:
			if err := t.printJSON(e, ""); err != nil {
				t.Error(err)
			}
		case e.Turn != 0 || e.Kind == event.Reply:
			t.showTurn(e)
		default:
			t.show(e)
		}
	}
}

func (t *Terminal) show(e event.Event) {
	switch e.Kind {
	case event.Watching:
		t.Notef("%s", Bold(e.Text))
	case event.Info:
		t.Notef("%s", e.Text)
	case event.Warning:
		t.Warnf("%s", e.Text)
	case event.Waiting:
		t.Notef("%s %s", Yellow(label("waiting", e.Route)), indent(e.Text))
	case event.Recovered:
		t.Notef("%s %s", Green(label("recovered", e.Route)), e.Text)
	case event.Message:
		t.Printf("%s %s\n%s\n\n", Bold("=== "+e.Route+":"), listFiles(e.Files), Text(strings.TrimSuffix(e.Text, "\n")))
	case event.ToolCall:
		t.Notef("%s %s", Yellow(e.Tool+" refused:"), e.Text)
	case event.Edit:
		t.Printf("%s %s\n", Bold("The agent wrote"), listFiles(e.Files))
		if !t.isOnScreen(e.Excerpt) {
			t.Patch(e.Excerpt)
		}
	case event.Finding:
		f := e.Finding
		t.Printf("%s %s %s %s\n", Bold(f.Place()+":"), Severity(f.Severity), indent(f.Message), Dim("["+f.ID+"]"))
	case event.Learned:
		t.Notef("%s %s", Green("Learned"), Lesson(*e.Lesson))
	case event.Forgotten:
		t.Notef("%s %s", Yellow("Forgot"), Lesson(*e.Lesson))
	case event.Check:
		t.showCheck(e)
	case event.TurnStart:
		t.Notef("%s %s %s", Dim(e.Time.Format(time.TimeOnly)), Bold(fmt.Sprintf("turn %d to %s:", e.Turn, e.Route)), subject(e))
	case event.TurnEnd:
		t.Notef("%s", Dim(fmt.Sprintf("turn %d %s%s", e.Turn, cmp.Or(e.Outcome, "done"), tokens(e.Usage))))
	case event.TurnFail: // the reason follows, with its cure
		t.Notef("%s", Red(fmt.Sprintf("turn %d %s", e.Turn, e.Outcome)))
	case event.Saved: // the turn that takes them names the files
	}
}

func (t *Terminal) showCheck(e event.Event) {
	if e.Outcome == "passed" {
		t.Notef("%s %s", Green("check:"), e.Text)
	} else {
		t.Notef("%s %s", Red("check:"), indent(strings.TrimSpace(e.Text)))
	}
}

// isOnScreen reports a patch that the person has just approved.
func (t *Terminal) isOnScreen(patch string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.out.terminal && patch == t.asked
}

func label(what, route string) string {
	if route == "" {
		return what + ":"
	}
	return what + " (" + route + "):"
}

func subject(e event.Event) string {
	files := listFiles(e.Files)
	if e.Commit == "" {
		return cmp.Or(files, e.Trigger)
	}
	return strings.TrimSuffix(fmt.Sprintf("commit %.10s, %s", e.Commit, files), ", ")
}

func listFiles(files []event.File) string {
	var names []string
	for _, f := range files[:min(len(files), maxListed)] {
		name := f.Path
		if f.OldPath != "" {
			name = f.OldPath + " -> " + name
		}
		if f.Event != "" {
			name += " (" + string(f.Event) + ")"
		}
		names = append(names, name)
	}
	list := strings.Join(names, ", ")
	if len(files) > maxListed {
		list += fmt.Sprintf(" and %d more", len(files)-maxListed)
	}
	return list
}

func tokens(usage *event.Usage) string {
	if usage == nil || usage.Total == 0 {
		return ""
	}
	return ", " + humanize.Comma(usage.Total) + " tokens"
}
