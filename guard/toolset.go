package guard

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"hypervigilant/internal/change"
	"hypervigilant/internal/config"
	"hypervigilant/internal/event"
	"hypervigilant/internal/tool"
)

// ToolOptions describes one message to the agent.
type ToolOptions struct {
	ID       int64
	Route    string
	Changes  []change.Change // what Diff serves
	Files    fs.FS           // a commit's tree, which makes the turn read-only; nil for the folder
	ReadOnly bool
	Hold     func() string // why writes must wait, or ""; may be nil
	// OnReason, unless nil, hears why the person declined a write. The patch is masked.
	OnReason func(reason, path, patch string)
}

// Tools serves the tools of one message. It is a tool.Box.
type Tools struct {
	guard  *Guard
	opts   ToolOptions
	policy Policy
	view   *view
	tools  []fileTool

	consulted sync.Map // the paths that Consulted lists

	asking   sync.Mutex      // one question at a time; guards allowed and declined
	allowed  map[string]bool // what the person has allowed for the rest of the turn
	declined map[string]bool // the excluded files that the person would not open

	mu        sync.Mutex // guards the rest, and keeps writes apart
	approvals map[string]approval
	seen      map[string]sighting
	opened    map[string]bool
	written   []string
}

// Tools decides which tools a message comes with.
func (g *Guard) Tools(opts ToolOptions) (*Tools, error) {
	t := &Tools{
		guard: g, opts: opts, view: newView(g, opts.Files),
		allowed: map[string]bool{}, declined: map[string]bool{}, approvals: map[string]approval{}, seen: map[string]sighting{}, opened: map[string]bool{},
	}
	var err error
	if t.policy, err = t.policyNow(); err != nil {
		return nil, err
	}
	t.tools = offeredTools(g.opts.Config, t.policy)
	for _, c := range opts.Changes {
		if c.New != nil {
			t.seen[c.Path] = sighting{hash: c.New.Hash}
		}
	}
	return t, nil
}

// Shown notes that the message holds all of a change's new version, so that Write may replace it.
func (t *Tools) Shown(c change.Change) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if c.New != nil {
		t.seen[c.Path] = sighting{hash: c.New.Hash, whole: true}
	}
}

// policyNow reads the policy afresh, and narrows it to what this turn can do.
func (t *Tools) policyNow() (Policy, error) {
	if t.opts.ReadOnly || t.opts.Files != nil {
		return Review, nil
	}
	g := t.guard
	policy, _, err := CurrentPolicy(g.opts.Store, g.opts.Config)
	if policy == Ask && g.opts.Asker == nil {
		g.noTerminal.Do(func() {
			g.opts.Events(event.Event{Kind: event.Warning, Text: "there is no terminal to approve edits on, so turns are read-only; " +
				"`hypervigilant permissions yolo` allows edits without asking"})
		})
		return Review, err
	}
	return policy, err
}

// Policy is the policy that the turn began with.
func (t *Tools) Policy() Policy { return t.policy }

// Builtins names the runtime's own tools that the configuration asks for.
func (t *Tools) Builtins() []string {
	return slices.DeleteFunc(optionalTools(t.guard.opts.Config), func(name string) bool { return name == config.ViewImage })
}

// Files is what the agent may read, unmasked. It is nil when the agent gets only diffs.
func (t *Tools) Files() fs.FS {
	if t.guard.opts.Config.DiffOnly() {
		return nil
	}
	return t.view
}

// Written lists the files that the agent has written, in the order of their first write.
func (t *Tools) Written() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.written)
}

// Consulted lists the files that the agent has read or found a match in, which its reply may quote.
func (t *Tools) Consulted() (paths []string) {
	for path := range t.consulted.Range {
		paths = append(paths, path.(string))
	}
	slices.Sort(paths)
	return paths
}

// Specs lists the tools that run in this program.
func (t *Tools) Specs() []tool.Spec {
	specs := make([]tool.Spec, len(t.tools))
	for i, offered := range t.tools {
		specs[i] = offered.Spec
	}
	return specs
}

// Run executes a call. It refuses one that needed an approval and has none.
func (t *Tools) Run(ctx context.Context, call tool.Call) tool.Result {
	result, err := t.run(ctx, call)
	if err != nil {
		return tool.Result{Text: t.guard.forModel(err).Error(), IsError: true}
	}
	return result
}

func (t *Tools) run(ctx context.Context, call tool.Call) (tool.Result, error) {
	offered, err := t.find(call.Name)
	if err != nil {
		return tool.Result{}, err
	}
	args, err := parseArguments(offered.Spec, call.Input)
	if err != nil {
		return tool.Result{}, err
	}
	approved := t.takeApproval(call.Name, call.ID, args)
	if offered.plan != nil {
		return t.write(ctx, offered.plan, args, approved)
	}
	if t.needsAsking(call.Name) && approved == nil {
		return tool.Result{}, errNotApproved
	}
	return offered.read(t, ctx, args)
}

func (t *Tools) find(name string) (fileTool, error) {
	if i := slices.IndexFunc(t.tools, func(f fileTool) bool { return f.Name == name }); i >= 0 {
		return t.tools[i], nil
	}
	if name == editTool || name == writeTool {
		return fileTool{}, errReadOnly
	}
	return fileTool{}, fmt.Errorf("%s cannot be approved or run here: Hypervigilant answers only for the tools that it offers; carry on without it", name)
}
