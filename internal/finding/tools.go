package finding

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"hypervigilant/internal/change"
	"hypervigilant/internal/event"
	"hypervigilant/internal/store"
	"hypervigilant/internal/tool"
)

// The names of the tools.
const (
	ReportTool  = "ReportFinding"
	ResolveTool = "ResolveFinding"
)

// What the result of a call that took effect starts with. A review's tracker is rebuilt from these.
const (
	recorded = "Recorded: "
	resolved = "Resolved: "
)

// Turn is what the tools know of the turn that they serve.
type Turn struct {
	Route    string
	Root     string // absolute paths below it are accepted
	Files    fs.FS  // nil when the agent sees only diffs
	Changes  []change.Change
	OnReport func(event.Issue) // called once for each finding, unless nil
}

// Tools offers ReportFinding and ResolveFinding for one turn.
func (tr *Tracker) Tools(turn Turn) tool.Box { return &tools{tracker: tr, turn: turn} }

type tools struct {
	tracker   *Tracker
	turn      Turn
	announced sync.Map // the ids that OnReport has had
}

func (*tools) Specs() []tool.Spec {
	text := tool.Schema{Type: "string"}
	return []tool.Spec{{
		Name: ReportTool, Description: "Report one problem at a line of a file as it is now.",
		Parameters: tool.Schema{
			Type: "object", Required: []string{"path", "line", "severity", "message"},
			Properties: map[string]tool.Schema{
				"path": text, "line": {Type: "integer"}, "message": text,
				"severity": {Type: "string", Enum: []string{Error, Warning, Note}},
			},
		},
	}, {
		Name: ResolveTool, Description: "Close a finding that is fixed.",
		Parameters: tool.Schema{Type: "object", Required: []string{"id"}, Properties: map[string]tool.Schema{"id": text}},
	}}
}

func (*tools) Approve(context.Context, tool.Call) error { return nil }

func (t *tools) Run(_ context.Context, call tool.Call) tool.Result {
	text, err := t.run(call)
	if err != nil {
		return tool.Result{Text: "Not done: " + t.tracker.clean(err.Error()), IsError: true}
	}
	return tool.Result{Text: text}
}

// arguments takes a line in quotes too, as small models write it.
type arguments struct {
	ID       string      `json:"id"`
	Path     string      `json:"path"`
	Line     json.Number `json:"line"`
	Severity string      `json:"severity"`
	Message  string      `json:"message"`
}

func (t *tools) run(call tool.Call) (string, error) {
	var args arguments
	if err := json.Unmarshal(call.Input, &args); err != nil {
		return "", fmt.Errorf("the arguments do not fit the tool's schema (%w); correct them and call again", err)
	}
	switch call.Name {
	case ReportTool:
		return t.report(args)
	case ResolveTool:
		return t.resolve(args.ID)
	}
	return "", fmt.Errorf("there is no tool %q", call.Name)
}

func (t *tools) resolve(id string) (string, error) {
	f, err := t.tracker.change(id, func(f *store.Finding) {
		if f.State == store.FindingOpen {
			f.State = store.FindingResolved
		}
	})
	switch {
	case errors.Is(err, ErrUnknown):
		return "", fmt.Errorf("%w; use an id from the list of open findings", err)
	case err != nil:
		return "", err
	case f.State == store.FindingDismissed:
		return "That finding is already closed: a person dismissed it.", nil
	}
	return t.tracker.receipt(resolved, f), nil
}
