package worktree

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"hypervigilant/internal/git"
	"hypervigilant/internal/store"
)

// MadeFor is the root of the project that the worktrees were made for, or "" if there are none.
func MadeFor(st *store.Store) (root string, err error) {
	records, err := readRecords(st)
	if len(records) == 0 {
		return "", err
	}
	return filepath.Join(records[0].Source, records[0].Prefix), nil
}

// Follow reconnects the worktrees with a checkout that has moved, and whose project is now at root.
// It leaves alone those of a checkout that is still in its place.
func Follow(ctx context.Context, st *store.Store, root string) error {
	worktrees, err := all(st)
	if err != nil || len(worktrees) == 0 {
		return err
	}
	source, err := git.Find(root)
	if err != nil {
		return err
	}
	for _, w := range worktrees {
		if _, err := os.Stat(w.Source); !errors.Is(err, os.ErrNotExist) {
			continue
		}
		oldRoot := w.Root
		if w.Source, w.Top = source.Top, w.topBeside(source); !w.isMissing() {
			if _, err := git.Run(ctx, source.Top, "worktree", "repair", w.Top); err != nil {
				return err
			}
		}
		if err := w.saveMove(oldRoot); err != nil {
			return err
		}
	}
	return nil
}

// saveMove takes the journal along, so that `undo` finds the files.
func (w *Worktree) saveMove(oldRoot string) error {
	return w.store.UpdateDurably(func(tx *store.Tx) error {
		return errors.Join(Adopt(tx, w.Record), tx.MoveWrites(oldRoot, w.root()))
	})
}

// topBeside is where the worktree is now that its checkout has moved to source: in its old place, or moved along.
func (w *Worktree) topBeside(source *git.Repo) string {
	if relative, err := filepath.Rel(w.Source, w.Top); err == nil && w.isMissing() {
		return filepath.Join(source.Top, relative)
	}
	return w.Top
}
