package watch

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"hypervigilant/deliver"
	"hypervigilant/gitwatch"
	"hypervigilant/guard"
	"hypervigilant/internal/change"
	"hypervigilant/internal/event"
	"hypervigilant/internal/route"
	"hypervigilant/internal/store"
	"hypervigilant/internal/worktree"
)

// workspace picks where a parcel's turn reads and writes. A commit's turn never writes to the person's checkout.
func (l *loop) workspace(ctx context.Context, p *store.Parcel) (deliver.Workspace, error) {
	if p.Trigger == store.Commit && !l.moveWorktree(ctx, p) {
		return l.commitWorkspace(ctx, p.Commit)
	}
	w := deliver.Workspace{Guard: l.guard, Hold: l.gitHold}
	if p.Trigger == store.Commit {
		w.Skipped = l.skippedIn(ctx, p.Commit)
	} else if l.tree != nil {
		w.Skipped = func() []change.Skip { return l.tree.Summary().Skipped }
	}
	if l.worktree != nil && l.project.Config.Worktree.AutoCommit {
		w.Finished = func(turn *store.Turn, p *store.Parcel) { l.commitTurn(context.WithoutCancel(ctx), turn, p) }
	}
	return w, nil
}

func (l *loop) commitWorkspace(ctx context.Context, commit string) (w deliver.Workspace, err error) {
	w = deliver.Workspace{Guard: l.guard, Skipped: l.skippedIn(ctx, commit)}
	if w.Files, err = l.source.Tree(ctx, commit); errors.Is(err, gitwatch.ErrMissing) {
		w.Files, err = embed.FS{}, nil // git has pruned it while it waited, and only its patch is left
	}
	return w, err
}

// skippedIn reads a commit again only if a tool is used.
func (l *loop) skippedIn(ctx context.Context, commit string) func() []change.Skip {
	return sync.OnceValue(func() []change.Skip {
		d, err := l.source.Commit(ctx, commit, l.commitFilter())
		if err != nil {
			return nil // its tree cannot be read either
		}
		return d.Skipped
	})
}

// moveWorktree puts the agent's branch on a commit, and reports whether the agent may fix it there.
func (l *loop) moveWorktree(ctx context.Context, p *store.Parcel) bool {
	cfg := l.project.Config
	policy, _, err := guard.CurrentPolicy(l.store, cfg)
	if err != nil || policy != guard.Yolo || !cfg.Worktree.Enabled || l.DryRun || route.IsNamed(p.Route) {
		return false
	}
	if l.worktree == nil {
		var w *worktree.Worktree
		if w, err = worktree.EnsureAt(ctx, l.store, cfg, l.project.Root, p.Commit); err == nil {
			err = l.workIn(ctx, w)
		}
	}
	if err == nil {
		err = l.worktree.MoveTo(ctx, p.Commit)
	}
	if err != nil {
		l.say(event.Warning, fmt.Sprintf("the turn for %s is read-only: %v", gitwatch.Short(p.Commit), err))
	}
	return err == nil
}

// commitTurn commits what was delivered and what the agent wrote. A commit that fails is made up for by the next.
func (l *loop) commitTurn(ctx context.Context, turn *store.Turn, p *store.Parcel) {
	paths := turn.Edits
	if turn.Outcome.Taken() && p.Trigger != store.Commit {
		paths = slices.Concat(paths, pathsOf(p.Changes))
	}
	commit, err := l.worktree.Commit(ctx, paths, commitMessage(turn))
	if err != nil {
		l.say(event.Warning, fmt.Sprintf("the work stays in the worktree and will be committed later: %v", err))
	} else if commit != "" {
		l.say(event.Info, fmt.Sprintf("Committed %s on %s", gitwatch.Short(commit), l.worktree.Branch))
	}
}

func commitMessage(turn *store.Turn) string {
	subject := "Record reviewed changes"
	switch n := len(turn.Edits); {
	case n == 1:
		subject = "Fix " + turn.Edits[0]
	case n > 1:
		subject = fmt.Sprintf("Fix %s and %d more", turn.Edits[0], n-1)
	}
	if turn.Commit != "" {
		subject += " after " + gitwatch.Short(turn.Commit)
	}
	return strings.TrimSpace(subject + "\n\n" + turn.Reply)
}
