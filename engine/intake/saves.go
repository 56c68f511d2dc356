package intake

import (
	"context"
	"errors"
	"slices"
	"time"

	"hypervigilant/deliver"
	"hypervigilant/internal/event"
	"hypervigilant/internal/store"
	"hypervigilant/snapshot"
)

// writingRecheck is how soon a batch is tried again that git was writing into.
const writingRecheck = 10 * time.Millisecond

// Saves is the Source for a folder's files. Poll runs beside the other methods, which one goroutine calls.
type Saves struct {
	Options
	folder  *Folder
	tree    *snapshot.Tree
	batcher *batcher
	git     gitMoves
	commit  commitWait
	behind  bool // changes are due whatever the batcher says: found at the start, or not taken after a failure
}

// OpenSaves loads the folder's snapshot and compares it with the files once. On a first run it
// records them, unless readOnly.
func OpenSaves(ctx context.Context, opts Options, folder *Folder, readOnly bool) (_ *Saves, err error) {
	cfg := opts.Config
	s := &Saves{Options: opts, folder: folder, batcher: newBatcher(cfg.Batching)}
	s.tree, err = snapshot.Open(s.Store, snapshot.Options{Root: folder.Root, Scope: folder.Branch, Selection: folder.Selection,
		MaxFileSize: cfg.MaxFileSizeBytes, Network: folder.Network, Interval: cfg.Polling.Interval.Duration(),
		MaxCPUPercent: cfg.Polling.MaxCPUPercent, Background: opts.Background, ReadOnly: readOnly, Events: s.Events})
	if err != nil {
		return nil, err
	}
	if s.tree.Fresh() && !readOnly {
		if err := s.startAfresh(ctx); err != nil {
			return nil, err
		}
	}
	s.Events(event.Event{Kind: event.Progress, Text: "Reading " + folder.Root})
	defer s.Events(event.Event{Kind: event.Progress})
	err = s.tree.Sweep(ctx)
	s.behind = s.tree.Pending()
	return s, err
}

// startAfresh sets aside what happened before the baseline: the agent's writes and git's moves.
func (s *Saves) startAfresh(ctx context.Context) error {
	writes, err := s.Store.UnseenWrites(s.folder.Root)
	if err != nil {
		return err
	}
	cursor, err := s.folder.headCursor(ctx)
	if err != nil {
		return err
	}
	return s.Store.Update(func(tx *store.Tx) error {
		for _, w := range writes {
			if err := tx.MarkSeen(w.ID); err != nil {
				return err
			}
		}
		return tx.SetSetting(s.folder.cursorKey(), cursor)
	})
}

// Fresh reports that there was no snapshot: this is the first run.
func (s *Saves) Fresh() bool { return s.tree.Fresh() }

// Summary describes the folder as it was last seen.
func (s *Saves) Summary() snapshot.Summary { return s.tree.Summary() }

// Recheck reads what metadata cannot vouch for, since a command that does not poll will not look again.
// It reports whether anything may have changed.
func (s *Saves) Recheck(ctx context.Context) (changed bool, err error) {
	err = s.tree.Rehash(ctx)
	s.behind = true
	return s.tree.Pending(), err
}

// Poll looks for saves until ctx ends, and calls wake after each.
func (s *Saves) Poll(ctx context.Context, wake func()) error {
	return s.tree.Poll(ctx, func(paths []string) {
		s.batcher.Saved(paths, time.Now())
		files := make([]event.File, len(paths))
		for i, path := range paths {
			files[i].Path = path
		}
		s.Events(event.Event{Kind: event.Saved, Files: files})
		wake()
	})
}

// SetOpenFiles has the files that editors have open polled as hot ones. Any goroutine may call it.
func (s *Saves) SetOpenFiles(paths []string) { s.tree.SetOpenFiles(paths) }

// Take adopts the agent's writes, and closes the batch if its time has come.
func (s *Saves) Take(ctx context.Context) (time.Time, error) {
	err := s.Store.Locked(ctx, store.WritesLock, func() error {
		if err := s.adoptWrites(ctx); err != nil {
			return err
		}
		if err := s.noticeGit(ctx); err != nil {
			return err
		}
		if due := s.batcher.Due(); !s.behind && (due.IsZero() || due.After(time.Now())) {
			return nil
		}
		return s.takeDue(ctx)
	})
	switch {
	case errors.Is(err, errCommitRunning):
		return time.Now().Add(commitRecheck), nil
	case errors.Is(err, errGitWriting):
		return time.Now().Add(writingRecheck), nil
	}
	return s.batcher.Due(), err
}

func (s *Saves) takeDue(ctx context.Context) error {
	if s.folder.gitIsWriting() {
		return errGitWriting
	}
	if s.commit.isRunning(s.folder, s.Events) {
		return errCommitRunning
	}
	ready := s.batcher.Close(time.Now())
	if s.behind {
		ready = nil // all
	}
	for {
		size, err := s.takeBatch(ctx, ready)
		if s.behind = err != nil; err != nil || !isFull(size) {
			return err
		}
	}
}

// takeBatch moves the changes of the ready files to the outbox, and returns the size of their text.
func (s *Saves) takeBatch(ctx context.Context, ready func(path string) bool) (size int64, err error) {
	cursor, err := s.Store.Setting(s.folder.cursorKey())
	if err != nil {
		return 0, err
	}
	b, err := s.readBatch(ctx, cursor, ready)
	if err != nil || len(b.all) == 0 && b.Cursor == cursor {
		return 0, err
	}
	return textSize(b.all), s.advance(ctx, b, func(tx *store.Tx) error {
		for _, job := range b.jobs() {
			if err := deliver.Enqueue(tx, s.Config, job); err != nil {
				return err
			}
		}
		return tx.SetSetting(s.folder.cursorKey(), b.Cursor)
	})
}

// advance moves the findings and the snapshot past a batch. The snapshot moves in one transaction with also.
func (s *Saves) advance(ctx context.Context, b batch, also func(*store.Tx) error) error {
	if err := s.follow(ctx, b); err != nil {
		return err
	}
	return s.tree.Advance(b.all, also)
}

// SummaryOf is Summary for one file or folder.
func (s *Saves) SummaryOf(top string) snapshot.Summary { return s.tree.SummaryOf(top) }

// TakeEverything queues every selected file at or below top as an addition.
// For the whole project, ".", that takes the place of what is left of an earlier scan.
func (s *Saves) TakeEverything(ctx context.Context, top string) error {
	if err := s.folder.AwaitCommit(ctx, s.Events); err != nil {
		return err
	}
	return s.Store.Locked(ctx, store.WritesLock, func() error {
		if err := s.adoptWrites(ctx); err != nil {
			return err
		}
		adds, stale, err := s.tree.Everything(ctx, top)
		if err != nil {
			return err
		}
		s.behind = false
		return s.advance(ctx, ownBatch(slices.Concat(adds, stale)), func(tx *store.Tx) error {
			if top == "." {
				err = tx.DropJobs(store.Scan)
			}
			return errors.Join(err, deliver.Enqueue(tx, s.Config, store.Job{Trigger: store.Scan, Changes: adds}))
		})
	})
}
