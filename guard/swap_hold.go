package guard

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"time"

	"github.com/zeebo/xxh3"

	"hypervigilant/internal/change"
	"hypervigilant/internal/event"
	"hypervigilant/internal/selection"
	"hypervigilant/internal/store"
)

// A program that opened a file before a write goes on writing to the replaced file. Only Linux
// can tell, on a local disk, that there is no such program. Elsewhere the replaced file is
// held for a while in a folder that git ignores, and CheckReplaced looks at it again.
var holdFor = 10 * time.Minute

const ignoreFile = ".gitignore"

// holdingFolder lies in the root. Each user of a share has their own, since it is private.
func holdingFolder() string {
	home, _ := os.UserHomeDir() // without one, the name is as good as any
	return fmt.Sprintf("%sreplaced-%08x", selection.TempPrefix, uint32(xxh3.HashString(home)))
}

// hold moves the temporary file to the holding folder. If that fails, as across a mount point, it is held where it is.
func (s *swap) hold() {
	root, err := openRoot(s.Root)
	if err != nil {
		return
	}
	defer root.close()
	_ = root.mkdir(holdingFolder(), 0o700) // it may exist
	holding, err := root.openFolder(holdingFolder())
	if err != nil {
		return
	}
	defer holding.close()
	if !holding.exists(ignoreFile) {
		if file, err := holding.create(ignoreFile, 0o600); err == nil {
			_, _ = file.WriteString("*\n")
			_ = file.Close()
		}
	}
	_ = s.dir.renameInto(s.Temp, holding, s.Temp)
}

// CheckReplaced looks at the files that recent writes replaced. One that has been saved since is kept beside
// its file, with a warning, and one that has been held long enough is removed. Call it every few seconds and
// at the end of a run, without store.WritesLock. With nothing held, it costs one query.
func CheckReplaced(ctx context.Context, st *store.Store, events event.Sink) error {
	if st.IsScratch() {
		return nil
	}
	held, err := st.HeldWrites()
	for _, write := range held {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		err = errors.Join(err, writer{st, events}.checkHeld(ctx, write))
	}
	return err
}

func (w writer) checkHeld(ctx context.Context, write store.Write) error {
	if isAway(write) {
		return nil
	}
	if ended, err := w.releaseHeld(write); err != nil || !ended {
		return err
	}
	return w.endHold(ctx, write)
}

// releaseHeld reports whether the file is no longer held. It leaves for next time one that cannot be read now.
func (w writer) releaseHeld(write store.Write) (ended bool, err error) {
	dir, err := openHolder(write)
	if err != nil {
		return errors.Is(err, fs.ErrNotExist), nil
	}
	defer dir.close()
	expected := write.After // the write was taken back
	if write.Stage == store.Done {
		expected = write.Before
	}
	if expected == nil { // a removal was taken back, and left a spare link
		expected = write.Before
	}
	now, err := dir.version(write.Temp, expected.Size)
	switch {
	case errors.Is(err, errTooLarge) || err == nil && !change.Same(now, expected):
		err = w.keepLateSave(write, dir)
	case err == nil && time.Now().After(write.HeldUntil):
		err = dir.remove(write.Temp)
	case !errors.Is(err, fs.ErrNotExist):
		return false, nil
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) { // another process may have been first
		return false, about(write.Path, err)
	}
	return true, nil
}

// openHolder opens the folder that holds a write's temporary file. It looks
// beside the file first, since hold may be moving it from there this moment.
func openHolder(write store.Write) (*diskFolder, error) {
	if dir, err := openParent(write, false); err == nil {
		if dir.exists(write.Temp) {
			return dir, nil
		}
		dir.close()
	}
	write.Path = path.Join(holdingFolder(), write.Temp)
	return openParent(write, false)
}

// keepLateSave puts the save into the root if its own folder is gone.
func (w writer) keepLateSave(write store.Write, holder *diskFolder) error {
	dir, err := openParent(write, false)
	if errors.Is(err, fs.ErrNotExist) {
		write.Path = path.Base(write.Path)
		dir, err = openRoot(write.Root)
	}
	if err != nil {
		return err
	}
	defer dir.close()
	return w.newSwap(write, dir).keepBeside(holder, write.Temp, savedTooLate)
}

// endHold takes the lock so that no write is filling the holding folder while it is removed.
func (w writer) endHold(ctx context.Context, write store.Write) error {
	unlock, err := w.store.Lock(ctx, store.WritesLock)
	if err != nil {
		return err
	}
	defer unlock()
	if isHeld(write) {
		return nil // it was being moved to the holding folder
	}
	removeHoldingFolder(write.Root)
	return w.end(write, write.Stage == store.Done)
}

func isHeld(write store.Write) bool {
	holder, err := openHolder(write)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	defer holder.close()
	return holder.exists(write.Temp)
}

// removeHoldingFolder does so only if it holds nothing.
func removeHoldingFolder(rootPath string) {
	root, err := openRoot(rootPath)
	if err != nil {
		return
	}
	defer root.close()
	holding, err := root.openFolder(holdingFolder())
	if err != nil {
		return
	}
	if entries, err := holding.entries(); err == nil && len(entries) == 1 {
		_ = holding.remove(ignoreFile)
	}
	holding.close()
	_ = root.rmdir(holdingFolder())
}
