package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"hypervigilant/internal/drive"
)

const moveLock = "move.lock"

// OpenMoved moves the store in one folder, and the files beside it, to another and opens it there.
// A store that another process has open is opened where it is. Files that stay reports are left behind,
// and so are folders, which may be the states of other configurations.
func OpenMoved(ctx context.Context, from, to string, stay func(name string) bool) (*Store, error) {
	if _, err := storedVersion(from); err != nil && !Exists(to) {
		return Open(from) // which refuses a newer format, and sets a damaged file aside
	}
	if err := os.MkdirAll(to, 0o700); err != nil {
		return nil, Explain(to, err)
	}
	// The lock is held until the store is open, so that no second mover takes it away in between.
	lock := flock.New(filepath.Join(to, moveLock))
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return nil, Explain(to, err)
	}
	defer func() { _ = lock.Unlock() }()
	if Exists(to) || !Exists(from) {
		return Open(to)
	}
	if !isIdle(from) {
		return Open(from)
	}
	if err := move(from, to, stay); err != nil {
		return nil, Explain(from, err)
	}
	return Open(to)
}

// SaveAs writes a copy of the open store to dir. That works even after its own file has been removed.
func (s *Store) SaveAs(dir string) error {
	if err := prepareDir(dir); err != nil {
		return err
	}
	if _, err := s.db.Exec("VACUUM INTO ?", filepath.Join(dir, FileName)); err != nil {
		return err
	}
	saved, err := connect(dir, fileURI(dir))
	if err != nil {
		return err
	}
	_, err = saved.db.Exec("PRAGMA journal_mode = WAL") // which a copy does not keep
	return errors.Join(err, saved.Close())
}

// isIdle reports that no process has the store open, and that its one file holds everything.
func isIdle(dir string) bool {
	locks, _ := fs.Glob(os.DirFS(dir), "*.lock") // the pattern is valid
	if slices.ContainsFunc(locks, func(name string) bool { return IsLocked(dir, name) }) {
		return false
	}
	// The last connection to close folds the log into the file and removes it, also a log that a kill has left.
	s, err := connect(dir, fileURI(dir)+"?mode=rw")
	if err != nil {
		return false
	}
	_, err = single[int](s.db, "SELECT count() FROM sqlite_schema")
	if errors.Join(err, s.Close()) != nil {
		return false
	}
	_, err = os.Lstat(filepath.Join(dir, FileName+"-wal"))
	return errors.Is(err, fs.ErrNotExist)
}

// move copies the small files first. The state is then in whichever folder has the store's file, wherever a kill falls.
func move(from, to string, stay func(name string) bool) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	var moved []string
	for _, entry := range entries {
		name := entry.Name()
		if !drive.IsRegularEntry(entry) || stay(name) || name == ".gitignore" {
			continue
		}
		moved = append(moved, name)
		if name != FileName && !strings.HasPrefix(name, FileName+"-") && !strings.HasSuffix(name, ".lock") {
			if err := copyFile(from, to, name); err != nil {
				return err
			}
		}
	}
	if os.Rename(filepath.Join(from, FileName), filepath.Join(to, FileName)) != nil { // as between two drives
		if err := copyFile(from, to, FileName); err != nil {
			return err
		}
	}
	syncDir(to)
	for _, name := range moved {
		_ = os.Remove(filepath.Join(from, name)) // what cannot be removed is never read again
	}
	if left, _ := os.ReadDir(from); len(left) == 1 {
		_ = os.Remove(filepath.Join(from, ".gitignore"))
	}
	_ = os.Remove(from) // if it is empty
	return nil
}

func copyFile(from, to, name string) error {
	file, err := os.Open(filepath.Join(from, name))
	if err != nil {
		return err
	}
	defer file.Close()
	return Replace(filepath.Join(to, name), file, 0o600)
}

// syncDir makes a rename durable, on the systems that can.
func syncDir(dir string) {
	if folder, err := os.Open(dir); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}
