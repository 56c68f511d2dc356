package engine

import (
	"context"

	"hypervigilant/engine/intake"
	"hypervigilant/internal/git"
	"hypervigilant/internal/store"
)

// awaitMerge keeps open what a turn has fixed in the worktree alone.
func (s *inWorktree) awaitMerge(ctx context.Context, turn *store.Turn, job *store.Job) error {
	if some, err := s.store.HasFindings(); err != nil || !some {
		return err
	}
	fixed, err := s.files.Tree(ctx)
	if err != nil {
		return err
	}
	checkout, err := s.checkout.Tree(ctx)
	if err != nil {
		return err
	}
	if job.Trigger != store.Commit {
		fixed.Changes = job.Changes // the person's own saves are in the worktree too
	}
	writes, err := s.store.WritesOf(turn.ID)
	if err != nil {
		return err
	}
	fixed.Changes = withWrites(fixed.Changes, writes)
	return s.findings.AwaitMerge(turn.ID, fixed, checkout)
}

// closeMerged resolves the findings whose fixes a merge has brought into the checkout.
func (e *Engine) closeMerged(ctx context.Context, st *store.Store, source *git.Repo) error {
	checkout, err := intake.FolderTree(ctx, e.Project().Root, source)
	if err != nil {
		return err
	}
	defer e.refreshHookLine(ctx, st)
	return e.tracker(st).CloseMerged(checkout)
}
