package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"hypervigilant/internal/change"
	"hypervigilant/internal/git"
	"hypervigilant/internal/store"
)

// CommitLeftovers commits what the journal shows to have been written in any worktree, if a kill kept it from
// its commit. Otherwise it would pass for the person's uncommitted work, and make every later turn read-only.
//
// No turn may be running in a worktree, and the guard must have recovered the journal.
// With no write since the last call, it runs no process.
func CommitLeftovers(ctx context.Context, st *store.Store, source *git.Repo) error {
	worktrees, err := ownWorktrees(st, source)
	for _, w := range worktrees {
		if !w.isMissing() {
			err = errors.Join(err, w.commitLeftovers(ctx))
		}
	}
	return err
}

func (w *Worktree) commitLeftovers(ctx context.Context) error {
	writes, err := w.store.WritesSince(w.Root, w.LastWrite)
	if err != nil || len(writes) == 0 {
		return err
	}
	files, err := uncommitted(ctx, w.Top)
	if err != nil {
		return err
	}
	dirty := paths(files)
	var left []string
	var turn int64
	for _, write := range writes {
		if name := w.Prefix + write.Path; slices.Contains(dirty, name) && !w.owes(name) && stands(write) {
			left, turn = append(left, write.Path), write.Turn
		}
	}
	// Once the files are owed, a commit that fails is made up for by the next.
	w.LastWrite = writes[len(writes)-1].ID
	if len(left) == 0 {
		return w.store.Update(func(tx *store.Tx) error { return Adopt(tx, w.Record) })
	}
	if err := w.owe(left, fmt.Sprintf("Keep the edits of turn %d, which was interrupted", turn)); err != nil {
		return err
	}
	_, err = w.Commit(ctx, nil, "")
	return err
}

// stands reports a file that is still as a write left it. One that the person has edited since is theirs.
func stands(write store.Write) bool {
	data, err := os.ReadFile(filepath.Join(write.Root, write.Path))
	if err != nil {
		return write.After == nil && errors.Is(err, os.ErrNotExist)
	}
	return change.Same(change.NewVersion(data), write.After)
}
