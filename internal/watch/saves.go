package watch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"hypervigilant/deliver"
	"hypervigilant/internal/change"
	"hypervigilant/internal/event"
	"hypervigilant/internal/store"
	"hypervigilant/snapshot"
)

// freshFor is how long the scanner's word that git does not ignore a file is taken.
const freshFor = 2 * time.Second

// sweep opens the snapshot and compares it with the folder once.
func (l *loop) sweep(ctx context.Context, readOnly bool) (err error) {
	cfg := l.project.Config
	l.tree, err = snapshot.Open(l.store, snapshot.Options{Root: l.root, Scope: l.scope(), Selection: l.selection,
		MaxFileSize: cfg.MaxFileSizeBytes, Network: l.onNetwork(), Interval: cfg.Polling.Interval.Duration(),
		MaxCPUPercent: cfg.Polling.MaxCPUPercent, ReadOnly: readOnly, Events: l.Events})
	if err != nil {
		return err
	}
	if l.tree.Fresh() && !readOnly {
		if err := l.startAfresh(ctx); err != nil {
			return err
		}
	}
	l.say(event.Progress, "Reading "+l.root)
	defer l.say(event.Progress, "")
	return l.tree.Sweep(ctx)
}

// startAfresh sets aside what happened before the baseline: the agent's writes and git's moves.
func (l *loop) startAfresh(ctx context.Context) error {
	writes, err := l.store.UnseenWrites(l.root)
	if err != nil {
		return err
	}
	cursor, err := l.headCursor(ctx)
	if err != nil {
		return err
	}
	return l.store.Update(func(tx *store.Tx) error {
		for _, w := range writes {
			if err := tx.MarkSeen(w.ID); err != nil {
				return err
			}
		}
		return tx.SetSetting(l.cursorKey(), cursor)
	})
}

// takeSaves moves the changes of the ready files from the folder to the outbox. Nil means all.
func (l *loop) takeSaves(ctx context.Context, ready func(path string) bool) error {
	return l.locked(ctx, store.WritesLock, func() error {
		if err := l.adoptWrites(ctx); err != nil {
			return err
		}
		for {
			n, err := l.takeBatch(ctx, ready)
			if err != nil || !isFull(n) {
				return err
			}
		}
	})
}

// takeBatch returns the size of the batch that it took.
func (l *loop) takeBatch(ctx context.Context, ready func(path string) bool) (size int64, err error) {
	cursor, err := l.store.Setting(l.cursorKey())
	if err != nil {
		return 0, err
	}
	b, err := l.readBatch(ctx, cursor, ready)
	if err != nil || len(b.all) == 0 && b.cursor == cursor {
		return 0, err
	}
	return textSize(b.all), l.advance(b.all, func(tx *store.Tx) error {
		return errors.Join(
			deliver.Enqueue(tx, l.project.Config, store.Job{Trigger: store.Checkout, Note: b.summary}),
			deliver.Enqueue(tx, l.project.Config, store.Job{Trigger: store.Save, Changes: b.own}),
			tx.SetSetting(l.cursorKey(), b.cursor))
	})
}

// isFull reports a batch so large that its bound may have left files behind.
func isFull(size int64) bool { return size >= change.MaxBatchText/2 }

func (l *loop) advance(changes []change.Change, also func(*store.Tx) error) error {
	if err := l.sender.Findings.Follow(changes); err != nil {
		return err
	}
	return l.tree.Advance(changes, also)
}

// adoptWrites puts the agent's writes into the snapshot, so that they do not
// come back to it. The caller holds store.WritesLock.
func (l *loop) adoptWrites(ctx context.Context) error {
	if !l.store.IsScratch() {
		if err := l.guard.Recover(); err != nil {
			return err
		}
	}
	writes, err := l.store.UnseenWrites(l.root)
	if err != nil {
		return err
	}
	for _, w := range writes {
		if err := l.adopt(ctx, w); err != nil {
			return fmt.Errorf("record the agent's write to %s: %w", w.Path, err)
		}
	}
	return nil
}

// adopt also queues whatever the person had saved before the write, which would otherwise vanish under it.
func (l *loop) adopt(ctx context.Context, w store.Write) error {
	seen := func(tx *store.Tx) error { return tx.MarkSeen(w.ID) }
	if selected, _ := l.selection.Selects(w.Path); !selected || l.isOversized(w.Before) || l.isOversized(w.After) {
		return l.store.Update(seen)
	}
	recorded, err := l.tree.Recorded(w.Path)
	if err != nil {
		return err
	}
	saved, err := l.savedBefore(ctx, w, recorded)
	if err != nil {
		return err
	}
	l.batcher.NotTyped(w.Path)
	return l.advance([]change.Change{{Path: w.Path, Old: recorded, New: w.After}}, func(tx *store.Tx) error {
		return errors.Join(seen(tx), deliver.Enqueue(tx, l.project.Config, store.Job{Trigger: store.Save, Changes: saved}))
	})
}

// savedBefore leaves out what came with the worktree's move to a commit: that was delivered as the commit.
func (l *loop) savedBefore(ctx context.Context, w store.Write, recorded *change.Version) ([]change.Change, error) {
	if change.Same(recorded, w.Before) {
		return nil, nil
	}
	if l.worktree != nil {
		cursor, err := l.store.Setting(l.cursorKey())
		if err != nil {
			return nil, err
		}
		if brought, err := l.repo.Brought(ctx, cursor, w.Path, w.Before); brought || err != nil {
			return nil, err
		}
	}
	return []change.Change{{Path: w.Path, Old: recorded, New: w.Before}}, nil
}

func (l *loop) isOversized(v *change.Version) bool {
	return v != nil && v.Size > l.project.Config.MaxFileSizeBytes
}

// screen drops the files that were excluded or ignored while their job waited.
func (l *loop) screen(ctx context.Context, p *store.Job) error {
	ignored := map[string]bool{}
	if p.Trigger != store.Commit && time.Since(p.Created) > freshFor {
		paths := pathsOf(p.Changes)
		answers, err := l.selection.Ignored(ctx, paths)
		if err != nil {
			return err
		}
		for i, path := range paths {
			ignored[path] = answers[i]
		}
	}
	p.Changes = slices.DeleteFunc(p.Changes, func(c change.Change) bool {
		selected, _ := l.selection.Selects(c.Path)
		return !selected || ignored[c.Path]
	})
	return nil
}

// pathsOf lists both sides of a rename.
func pathsOf(changes []change.Change) []string {
	var paths []string
	for _, c := range changes {
		paths = append(paths, c.Path)
		if c.OldPath != "" {
			paths = append(paths, c.OldPath)
		}
	}
	return paths
}

func textSize(changes []change.Change) (size int64) {
	for _, c := range changes {
		size += int64(c.TextSize())
	}
	return size
}
