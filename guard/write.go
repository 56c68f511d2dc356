package guard

import (
	"context"
	"errors"
	"slices"
	"strings"

	"hypervigilant/internal/change"
	"hypervigilant/internal/diff"
	"hypervigilant/internal/event"
	"hypervigilant/internal/selection"
	"hypervigilant/internal/store"
	"hypervigilant/internal/tool"
)

var errOtherDiff = errors.New("has changed, and this is no longer the diff that the person approved, so nothing was written; Read it and try again")

// write plans afresh, because the file may have been saved while the person thought.
func (t *Tools) write(ctx context.Context, planner planner, args arguments, approved *approval) (tool.Result, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	policy, err := t.mayWrite(ctx)
	if err != nil {
		return tool.Result{}, err
	}
	if policy == Ask && (approved == nil || !approved.asked) {
		return tool.Result{}, errNotApproved
	}
	p, err := planner(t, ctx, args)
	if err != nil {
		return tool.Result{}, err
	}
	if p.masks.removes && (approved == nil || !approved.asked || !approved.plan.masks.removes) {
		return tool.Result{}, errNotApproved
	}
	if selection.IsConvention(p.path) && (approved == nil || !approved.asked) {
		return tool.Result{}, errNotApproved
	}
	if err = approved.covers(p); err == nil {
		err = t.apply(ctx, p)
	}
	if err != nil {
		return tool.Result{}, about(p.path, err)
	}
	t.record(p)
	if p.before == nil {
		return tool.Result{Text: "Created " + t.guard.nameToShow(p.path) + "."}, nil
	}
	return tool.Result{Text: "Changed " + t.guard.nameToShow(p.path) + "."}, nil
}

// covers lets an approved Edit follow a save that touched other lines.
func (a *approval) covers(p *plan) error {
	switch {
	case a == nil || a.plan.path == p.path && change.Same(a.plan.before, p.before):
		return nil
	case p.replaces:
		return errSaved
	case a.asked && (a.plan.path != p.path || a.plan.changedLines() != p.changedLines()):
		return errOtherDiff
	}
	return nil
}

// changedLines is the patch without its masks, its positions and its context.
func (p *plan) changedLines() string {
	var out strings.Builder
	for line := range strings.Lines(diff.Patch(p.change(), nil).Text) {
		if line[0] == '+' || line[0] == '-' {
			out.WriteString(line)
		}
	}
	return out.String()
}

func (t *Tools) apply(ctx context.Context, p *plan) error {
	unlock, err := t.guard.writer.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return t.guard.writer.write(store.Write{
		Turn: t.opts.ID, Route: t.opts.Route, Kind: store.AgentWrite,
		Root: t.guard.opts.Root, Path: p.path, Before: p.before, After: p.after, Folders: p.newFolders,
	})
}

// record keeps a file seen after an Edit only if it was seen before: the person may have saved in between.
func (t *Tools) record(p *plan) {
	seen := t.seen[p.path]
	t.seen[p.path] = sighting{hash: p.after.Hash, whole: p.replaces || seen.whole && seen.hash == p.before.Hash}
	if !slices.Contains(t.written, p.path) {
		t.written = append(t.written, p.path)
	}
	t.guard.opts.Events(event.Event{
		Kind: event.Edit, Turn: t.opts.ID, Route: t.opts.Route,
		Files: event.Files([]change.Change{p.change()}), Text: p.patch, Excerpt: p.excerpt,
	})
}
