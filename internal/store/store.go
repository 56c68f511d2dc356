// Package store keeps a project's state in one private SQLite file.
//
// A Store reads, and a Tx, which Update hands out, writes. The main parts are the snapshot of what has been handed on
// (snapshot.go), the outbox of what each route is owed (outbox.go, claim.go), the history (turns.go), the journal of
// writes (journal.go), findings and lessons. The file locks beside it (lock.go) order the processes that share it.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // the database/sql driver

	"hypervigilant/internal/drive"
)

// FileName is the store's file in the state folder.
const FileName = "state.db"

// Store is safe for concurrent use, and several processes may open the same one.
type Store struct {
	db       *sql.DB
	dir      string
	readOnly bool
	scratch  bool        // a copy that no other process sees
	attached bool        // a scratch store that reads the original's snapshot texts
	file     fs.FileInfo // as opened; nil where files have no steady identity
}

// Tx is a write transaction.
type Tx struct{ *sql.Tx }

// Open opens the store in dir, creating both when they are missing.
func Open(dir string) (*Store, error) {
	if err := prepareDir(dir); err != nil {
		return nil, Explain(dir, err)
	}
	// WAL needs memory shared between processes, which network drives lack.
	journal, sync := "WAL", "NORMAL"
	if drive.IsNetwork(dir) {
		journal, sync = "TRUNCATE", "FULL"
	}
	s, err := connect(dir, fileURI(dir)+"?_txlock=immediate&_pragma=busy_timeout(60000)"+
		"&_pragma=synchronous("+sync+")&_pragma=secure_delete(FAST)&_pragma=wal_autocheckpoint(2000)&_pragma=journal_size_limit(4194304)")
	if err != nil {
		return nil, err
	}
	if journal == "WAL" {
		s.file, _ = os.Stat(filepath.Join(dir, FileName))
	}
	if err := s.upgrade(journal); err != nil {
		_ = s.Close()
		return nil, SetAsideIfDamaged(dir, Explain(dir, err))
	}
	return s, nil
}

// Exists reports whether dir holds a store.
func Exists(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, FileName))
	return err == nil && info.Size() > 0
}

// Dir is the state folder.
func (s *Store) Dir() string { return s.dir }

// Close releases the file.
func (s *Store) Close() error { return s.db.Close() }

// Update runs change in one transaction. Inside it, use only the Tx.
func (s *Store) Update(change func(*Tx) error) error {
	tx, err := s.db.BeginTx(context.Background(), nil)
	if err != nil {
		return Explain(s.dir, err)
	}
	defer func() { _ = tx.Rollback() }()
	if err := change(&Tx{tx}); err != nil {
		return ExplainDatabase(s.dir, err)
	}
	return Explain(s.dir, tx.Commit())
}

func connect(dir, source string) (*Store, error) {
	db, err := sql.Open("sqlite", source)
	if err != nil {
		return nil, fmt.Errorf("open the state in %s: %w", dir, err)
	}
	return &Store{db: db, dir: dir}, nil
}

func fileURI(dir string) string {
	path := filepath.ToSlash(filepath.Join(dir, FileName))
	if filepath.IsAbs(dir) && !strings.HasPrefix(path, "/") {
		path = "/" + path // a Windows drive letter
	}
	return uriOf(path)
}

func uriOf(path string) string {
	if strings.HasPrefix(path, "//") {
		path = "//" + path // or SQLite takes the server of a UNC path for the URI's host, and refuses it
	}
	return "file:" + (&url.URL{Path: path}).EscapedPath()
}

func prepareDir(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if info, err := os.Stat(dir); err == nil && info.Mode().Perm()&0o077 != 0 {
		if err := os.Chmod(dir, info.Mode().Perm()&0o700); err != nil {
			return err
		}
	}
	ignore := filepath.Join(dir, ".gitignore")
	if info, err := os.Stat(ignore); err != nil || info.Size() == 0 {
		if err := os.WriteFile(ignore, []byte("*\n"), 0o600); err != nil {
			return err
		}
	}
	// Closing a descriptor drops the locks that SQLite holds on the file, so an existing one is left alone.
	file, err := os.OpenFile(filepath.Join(dir, FileName), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}
