package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// UpdateDurably is Update for a transaction that something outside the store will depend on, such as the
// removal of a queue entry. When it returns, that transaction and all earlier ones survive a power cut.
//
// It waits for the disk, so keep it off a save's path to the model. It holds up no other transaction.
func (s *Store) UpdateDurably(change func(*Tx) error) error {
	if err := s.Update(change); err != nil || s.scratch {
		return err
	}
	return Explain(s.dir, s.syncLog())
}

// syncLog syncs the write-ahead log itself. SQLite's synchronous=FULL would skip a transaction that changes
// nothing, although what it found there may not be on disk yet. SQLite keeps no lock on this file.
func (s *Store) syncLog() error {
	log, err := os.OpenFile(filepath.Join(s.dir, FileName+"-wal"), os.O_WRONLY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // without a log, everything is in the main file and synced
	} else if err != nil {
		return err
	}
	return errors.Join(log.Sync(), log.Close())
}
