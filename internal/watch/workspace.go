package watch

import (
	"context"
	"embed"
	"errors"
	"sync"

	"hypervigilant/deliver"
	"hypervigilant/gitwatch"
	"hypervigilant/internal/change"
	"hypervigilant/internal/store"
)

// workspace picks where a job's turn reads and writes. A commit's turn never writes to the person's checkout.
func (l *loop) workspace(ctx context.Context, p *store.Job) (deliver.Workspace, error) {
	cfg := l.project.Config
	if p.Trigger == store.Commit {
		if fixable, err := l.prepareFix(ctx, p); err != nil {
			return deliver.Workspace{}, err
		} else if !fixable {
			return l.commitWorkspace(ctx, p.Commit)
		}
	} else if cfg.Worktree.Enabled && !l.DryRun {
		if err := l.resumeWorktree(ctx); err != nil {
			return deliver.Workspace{}, err
		}
	}
	w := deliver.Workspace{Guard: l.guard, Hold: l.gitHold}
	if p.Trigger == store.Commit {
		w.Skipped = l.skippedIn(ctx, p.Commit)
	} else if l.tree != nil {
		w.Skipped = func() []change.Skip { return l.tree.Summary().Skipped }
	}
	if l.worktree != nil && cfg.Worktree.AutoCommit {
		w.Finished = func(turn *store.Turn, p *store.Job) { l.commitTurn(context.WithoutCancel(ctx), turn, p) }
	}
	return w, nil
}

func (l *loop) commitWorkspace(ctx context.Context, commit string) (w deliver.Workspace, err error) {
	if l.source == nil { // the repository was removed while the commit waited
		return deliver.Workspace{Guard: l.guard, Files: embed.FS{}}, nil
	}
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
