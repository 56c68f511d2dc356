package engine

import (
	"context"
	"errors"
	"fmt"

	"hypervigilant/guard"
	"hypervigilant/internal/store"
	"hypervigilant/internal/worktree"
)

// Undone is what Undo did.
type Undone struct {
	*guard.Undone
	Reopened    []store.Finding // that the turn had resolved
	CommittedOn string          // the worktree's branch, if the reversal was committed there
}

// Undo reverts what the agent wrote in a turn, or for 0 in the last one whose writes still stand.
// The result is nil when no file was reverted, and may come with an error from what followed.
func (e *Engine) Undo(ctx context.Context, turn int64) (undone *Undone, err error) {
	p := e.Project()
	if !store.Exists(p.StateDir) {
		return nil, guard.ErrNothingToUndo
	}
	err = e.writing(ctx, func(st *store.Store) error {
		reverted, err := guard.Undo(ctx, st, turn, e.emit)
		if err != nil {
			return err
		}
		undone = &Undone{Undone: reverted}
		if undone.Reopened, err = e.tracker(st).ReopenResolvedBy(reverted.Turn); err != nil {
			return err
		}
		e.refreshHookLine(ctx, st)
		if reverted.Root == p.Root || !p.Config.Worktree.AutoCommit {
			return nil
		}
		defer e.progress("Waiting for the running turn to end")()
		return st.Locked(ctx, store.WorktreeLock, func() error { return undone.commit(ctx, st) })
	})
	return undone, err
}

// commit keeps `worktree merge` from bringing back what was undone.
func (u *Undone) commit(ctx context.Context, st *store.Store) error {
	w, err := worktree.At(st, u.Root)
	if errors.Is(err, worktree.ErrNone) {
		return nil
	} else if err != nil {
		return err
	}
	paths := make([]string, len(u.Files))
	for i, file := range u.Files {
		paths[i] = file.Path
	}
	commit, err := w.Commit(ctx, paths, fmt.Sprintf("Undo the agent's edits of turn %d", u.Turn))
	if commit != "" {
		u.CommittedOn = w.Branch
	}
	return err
}
