package engine

import (
	"context"
	"errors"

	"hypervigilant/guard"
	"hypervigilant/internal/git"
	"hypervigilant/internal/store"
	"hypervigilant/internal/worktree"
)

// WorktreeResult is what a use case did with the worktree of the branch that is checked out.
// It is never nil, since Others is worth showing with an error too.
type WorktreeResult struct {
	Top, Branch string
	Others      []worktree.Other // the worktrees that hold work for other branches

	Status    worktree.Status // of WorktreeStatus and WorktreeDiff
	Patch     string          // of WorktreeDiff
	Merged    []worktree.Own  // of MergeWorktree
	Lost      []string        // of CleanUpWorktree: what went with it
	BelongsTo string          // of CleanUpWorktree: the other checkout whose worktree was only forgotten
}

// WorktreeStatus fails with worktree.ErrNone or worktree.ErrNoneHere where there is none.
func (e *Engine) WorktreeStatus(ctx context.Context) (*WorktreeResult, error) {
	return e.withWorktree(ctx, e.reading, func(c checkedOut) (err error) {
		if err = c.BelongsTo(c.source); err == nil {
			c.result.Status, err = c.Status(ctx)
			c.result.Status.Others = c.result.Others
		}
		return err
	})
}

// WorktreeDiff gives the patch that MergeWorktree would bring.
func (e *Engine) WorktreeDiff(ctx context.Context) (*WorktreeResult, error) {
	return e.withWorktree(ctx, e.reading, func(c checkedOut) (err error) {
		if err = c.BelongsTo(c.source); err != nil {
			return err
		}
		if c.result.Patch, err = c.Diff(ctx); err == nil {
			c.result.Status, err = c.Status(ctx)
		}
		return err
	})
}

// MergeWorktree brings the agent's commits into the checkout, all or none. It waits for a running turn.
func (e *Engine) MergeWorktree(ctx context.Context, squash bool) (*WorktreeResult, error) {
	return e.withWorktree(ctx, e.writing, func(c checkedOut) error {
		if err := c.BelongsTo(c.source); err != nil {
			return err
		}
		defer e.progress("Merging, once no turn is running")()
		return c.store.Locked(ctx, store.WorktreeLock, func() (err error) {
			if err := e.commitLeftovers(ctx, c.store, c.source); err != nil {
				e.emit(notCommitted(err)) // Merge fails too, if it concerns this worktree
			}
			if c.result.Merged, err = c.Merge(ctx, squash); err != nil {
				return err
			}
			return e.closeMerged(ctx, c.store, c.source)
		})
	})
}

// CleanUpWorktree removes the worktree and its branch. Unless told to discard, it refuses to lose anything.
func (e *Engine) CleanUpWorktree(ctx context.Context, discard bool) (*WorktreeResult, error) {
	return e.withWorktree(ctx, e.writing, func(c checkedOut) (err error) {
		switch err = c.BelongsTo(c.source); {
		case err == nil:
			c.result.Lost, err = c.Cleanup(ctx, discard)
		case discard:
			c.result.BelongsTo, err = c.Source, c.Forget()
		}
		return err
	})
}

// checkedOut is the worktree that a use case acts on.
type checkedOut struct {
	*worktree.Worktree
	store  *store.Store
	source *git.Repo // the person's checkout
	result *WorktreeResult
}

// withWorktree opens the store by e.reading or e.writing.
func (e *Engine) withWorktree(ctx context.Context, open func(context.Context, func(*store.Store) error) error,
	use func(checkedOut) error,
) (*WorktreeResult, error) {
	result := &WorktreeResult{}
	source, err := git.Find(e.Project().Root)
	if err != nil {
		return result, err
	}
	return result, open(ctx, func(st *store.Store) error {
		w, err := worktree.CheckedOut(ctx, st, source)
		if err == nil {
			result.Top, result.Branch = w.Top, w.Branch
		} else if !errors.Is(err, worktree.ErrNoneHere) {
			return err
		}
		result.Others = worktree.Others(ctx, st, source, result.Branch)
		if err != nil {
			return err
		}
		return use(checkedOut{w, st, source, result})
	})
}

// commitLeftovers commits what killed turns wrote. The caller holds store.WorktreeLock, and no turn of its own runs.
func (e *Engine) commitLeftovers(ctx context.Context, st *store.Store, source *git.Repo) error {
	if !e.Project().Config.Worktree.AutoCommit {
		return nil
	}
	if err := guard.Recover(ctx, st, e.emit); err != nil {
		return err
	}
	return worktree.CommitLeftovers(ctx, st, source)
}
