package finding

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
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

// What the result of a call that took effect starts with. A review's ledger is rebuilt from these.
const (
	recorded = "Recorded: "
	resolved = "Resolved: "
)

// ToolOptions is what the tools know of the turn that they serve.
type ToolOptions struct {
	Turn     int64
	Route    string
	Commit   string
	Branch   string // "" outside git
	Root     string // absolute paths below it are accepted
	Files    fs.FS  // nil when the agent sees only diffs
	Changes  []change.Change
	Precedes func(commit string) bool // as in Tree
	Written  func() []string          // the files that the agent has written, unless nil
	OnReport func(event.Issue)        // called once for each open finding, unless nil
}

// Tools is the tool.Box of ReportFinding and ResolveFinding for one turn. It remembers what they did.
type Tools struct {
	tracker *Tracker
	opts    ToolOptions

	mu       sync.Mutex // one call runs at a time
	reported []event.Issue
	refused  []refusal
	resolved []string
}

// Tools offers the tools for one turn.
func (tr *Tracker) Tools(opts ToolOptions) *Tools { return &Tools{tracker: tr, opts: opts} }

// Reported lists the findings that the turn has recorded, or that its reports were taken for. Dismissed ones are among them.
func (t *Tools) Reported() []event.Issue {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.reported)
}

// Refused says, for each report that was refused and not sent again, why it was.
func (t *Tools) Refused() (reasons []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, r := range t.refused {
		reasons = append(reasons, r.reason)
	}
	return reasons
}

// Resolved lists the ids of the findings that the turn has resolved.
func (t *Tools) Resolved() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.resolved)
}

// Open lists the findings that are open in the turn's files.
func (t *Tools) Open() ([]Located, error) { return t.tracker.Open(t.message()) }

// TakeBack reopens what the turn has resolved.
func (t *Tools) TakeBack() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.resolved = nil
	_, err := t.tracker.ReopenResolvedBy(t.opts.Turn)
	return err
}

// reportSpec marks no argument as required. The server would refuse a call without one before we hear of it,
// and the turn could then pass for clean.
func reportSpec() tool.Spec {
	return tool.Spec{
		Name: ReportTool, Description: "Report one problem; always give path, severity and message. Without quote or line it is about the whole file, which may be a deleted one.",
		Parameters: tool.Schema{
			Type: "object",
			Properties: map[string]tool.Schema{
				"path":      {Type: "string"},
				"severity":  {Type: "string", Enum: Severities()},
				"message":   {Type: "string", Description: "What goes wrong, and when."},
				"quote":     {Type: "string", Description: "The lines at fault, copied; may be removed ones."},
				"line":      {Type: "integer", Description: "Instead of quote, or to pick among repeats."},
				"end_line":  {Type: "integer"},
				"fix":       {Type: "string", Description: "The text that should replace those whole lines."},
				"different": {Type: "boolean", Description: "Not the earlier finding on these lines."},
			},
		},
	}
}

func resolveSpec() tool.Spec {
	return tool.Spec{
		Name: ResolveTool, Description: "Close a finding that is fixed or was mistaken.",
		Parameters: tool.Schema{Type: "object", Required: []string{"id"}, Properties: map[string]tool.Schema{"id": {Type: "string"}}},
	}
}

// Specs describes the two tools.
func (*Tools) Specs() []tool.Spec { return []tool.Spec{reportSpec(), resolveSpec()} }

// Approve asks nobody, since no call touches a file. A report under a misspelled name never runs, so it counts as refused.
func (t *Tools) Approve(_ context.Context, call tool.Call) error {
	if call.Name == ReportTool || !tool.SameName(call.Name, ReportTool) {
		return nil
	}
	var r report
	_ = reportSpec().Parse(call.Input, &r) // only to know it when it is sent again
	err := fmt.Errorf("there is no tool %q", call.Name)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.refused = append(t.refused, refusal{r, err.Error()})
	return err
}

// Run executes a call.
func (t *Tools) Run(_ context.Context, call tool.Call) tool.Result {
	t.mu.Lock()
	defer t.mu.Unlock()
	text, err := "", fmt.Errorf("there is no tool %q", call.Name)
	switch call.Name {
	case ReportTool:
		text, err = t.report(call)
	case ResolveTool:
		text, err = t.resolve(call)
	}
	if err != nil {
		return tool.Result{Text: "Not done: " + t.tracker.clean(err.Error(), maxMessageBytes), IsError: true}
	}
	return tool.Result{Text: text}
}

// tree is the files as the agent's other tools see them now.
func (t *Tools) tree() Tree {
	tree := t.message()
	if tree.Files != nil {
		tree.Changes = nil
	}
	return tree
}

// message is the files as the turn's message shows them.
func (t *Tools) message() Tree {
	return Tree{Files: t.opts.Files, Branch: t.opts.Branch, Commit: t.opts.Commit, Precedes: t.opts.Precedes, Changes: t.opts.Changes}
}

// ID takes an id as people and models copy it.
func ID(given string) string { return strings.ToLower(strings.Trim(given, "[]#`\"' ")) }

func (t *Tools) resolve(call tool.Call) (string, error) {
	var args struct {
		ID string `json:"id"`
	}
	if err := resolveSpec().Parse(call.Input, &args); args.ID == "" && err != nil {
		return "", err
	}
	tr := t.tracker
	l, err := tr.Get(ID(args.ID), t.message(), t.tree())
	switch {
	case errors.Is(err, ErrUnknown):
		return "", fmt.Errorf("%w; use an id from the list of open findings", err)
	case err != nil:
		return "", err
	case l.Hidden && l.State == store.FindingOpen && !tr.view(t.tree()).had(&l.Finding):
		return "", fmt.Errorf("finding %s is about text that this branch or commit never had, so it stays open", l.ID)
	}
	f, err := tr.change(l.ID, func(f *store.Finding) {
		if f.State == store.FindingOpen && l.State == store.FindingOpen || f.Deleted {
			setState(f, store.FindingResolved)
			f.ResolvedBy, t.resolved = t.opts.Turn, append(t.resolved, f.ID)
		}
		if tr.review != "" && f.State != store.FindingDismissed {
			tr.join(f, store.FindingResolved)
		}
	})
	if f.State == store.FindingDismissed {
		return "That finding is already closed: a person dismissed it.", err
	} else if err != nil {
		return "", err
	}
	return tr.receipt(resolved, f), nil
}
