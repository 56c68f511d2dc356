package guard

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"time"

	"hypervigilant/internal/event"
	"hypervigilant/internal/selection"
	"hypervigilant/internal/store"
)

// writer is the only code that changes a watched file. It records each step in the
// journal first, so that after a kill the next run knows what a temporary file holds.
type writer struct {
	store  *store.Store
	events event.Sink
}

// Recover is Guard.Recover for a caller without a Guard. It takes store.WritesLock itself.
func Recover(ctx context.Context, st *store.Store, events event.Sink) error {
	return st.Locked(ctx, store.WritesLock, writer{st, events}.recover)
}

// lock takes store.WritesLock, whose last holder may have been killed.
func (w writer) lock(ctx context.Context) (unlock func(), err error) {
	if unlock, err = w.store.Lock(ctx, store.WritesLock); err != nil {
		return nil, err
	}
	if err := w.recover(); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// write takes a file from Before to After, or leaves it alone. The caller holds the lock.
func (w writer) write(write store.Write) error {
	write.Temp = selection.TempPrefix + randomName()
	if err := w.store.Update(func(tx *store.Tx) error { return tx.BeginWrite(&write) }); err != nil {
		return err
	}
	checkpoint("journalled")
	dir, err := openParent(write, write.After != nil)
	if err != nil {
		return errors.Join(err, w.end(write, false))
	}
	defer dir.close()
	s := w.newSwap(write, dir)
	if err = s.stage(); err == nil {
		err = w.setStage(s, store.Staged)
	}
	if err != nil {
		return errors.Join(err, w.finish(s, false))
	}
	happened, err := s.move()
	if errors.Is(err, errStranded) {
		return err
	}
	if failed := w.finish(s, happened); !happened {
		return errors.Join(err, failed)
	}
	return nil // the write is in place, and the next recovery clears up what finish could not
}

// recover leaves alone a write whose drive is away; that one is settled when the drive is back.
func (w writer) recover() error {
	interrupted, err := w.store.InterruptedWrites()
	for _, write := range interrupted {
		err = errors.Join(err, w.recoverOne(write))
	}
	return err
}

func (w writer) recoverOne(write store.Write) error {
	dir, err := openParent(write, false)
	if err == nil {
		defer dir.close()
	}
	switch {
	case isAway(write):
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return w.end(write, write.Stage == store.Done)
	case err != nil:
		return nil // the folder may become readable again
	}
	s := w.newSwap(write, dir)
	happened := write.Stage == store.Done
	if write.Stage == store.Staged {
		if happened, err = s.outcome(); err != nil {
			return about(write.Path, err)
		}
	}
	return w.finish(s, happened)
}

// isAway reports a root that is missing, or is an empty mount point where the write's file should be.
func isAway(write store.Write) bool {
	dir, err := openRoot(write.Root)
	if err != nil {
		return true
	}
	defer dir.close()
	entries, _ := dir.entries()
	return len(entries) == 0 && (write.Stage == store.Staged || write.Before != nil && write.After != nil)
}

// finish records the outcome before it removes the temporary file, which is the evidence.
func (w writer) finish(s *swap, happened bool) error {
	checkpoint("decided")
	stage := store.Planned
	if happened {
		stage = store.Done
	}
	if s.mayStillBeWritten() {
		s.HeldUntil = time.Now().Add(holdFor)
	}
	if err := w.setStage(s, stage); err != nil {
		return err
	}
	if !s.HeldUntil.IsZero() {
		s.hold()
		removeUnusedFolders(s.Write, happened)
		return nil // CheckReplaced ends the write
	}
	if err := s.dir.remove(s.Temp); err != nil && s.dir.exists(s.Temp) {
		w.events(event.Event{Kind: event.Warning, Text: fmt.Sprintf("cannot remove %s: %v; delete it by hand", s.tempPath(), err)})
	}
	checkpoint("cleaned")
	return w.end(s.Write, happened)
}

// setStage syncs the folder and then the journal, so that after a power cut neither is ahead of the other by more than a step.
func (w writer) setStage(s *swap, stage store.Stage) error {
	if s.Stage == stage {
		return nil
	}
	if s.Stage == store.Staged {
		s.dir.sync()
	}
	err := w.store.UpdateDurably(func(tx *store.Tx) error { return tx.SetStage(&s.Write, stage) })
	if err == nil {
		s.Stage = stage
		checkpoint(string(stage))
	}
	return err
}

func (w writer) end(write store.Write, happened bool) error {
	removeUnusedFolders(write, happened)
	return w.store.Update(func(tx *store.Tx) error { return tx.EndWrite(write.ID) })
}

// openParent opens the folder of a write's file. It creates only those folders that the write accounts for.
func openParent(write store.Write, create bool) (*diskFolder, error) {
	dir, err := openRoot(write.Root)
	parts := strings.Split(write.Path, "/")
	parts = parts[:len(parts)-1]
	for i := 0; err == nil && i < len(parts); i++ {
		parent := dir
		if create && i >= len(parts)-write.Folders {
			err = parent.mkdir(parts[i], 0o777)
		}
		if err == nil || errors.Is(err, fs.ErrExist) && parent.lists(parts[i]) {
			dir, err = parent.openFolder(parts[i])
		}
		parent.close()
	}
	return dir, err
}

// removeUnusedFolders removes the empty folders that were made for a file, if the write leaves no file.
func removeUnusedFolders(write store.Write, happened bool) {
	if happened && write.After != nil || !happened && write.Before != nil {
		return
	}
	for range write.Folders {
		write.Path = path.Dir(write.Path)
		if parent, err := openParent(write, false); err == nil {
			_ = parent.rmdir(path.Base(write.Path))
			parent.close()
		}
	}
}

func randomName() string { return strings.ToLower(rand.Text()[:12]) }

// checkpoint lets tests save a file, or die, between the steps of a write.
var checkpoint = func(string) {}
