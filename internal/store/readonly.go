package store

import (
	"errors"
	"os"
	"path/filepath"
)

// OpenReadOnly opens the store in dir without changing a byte. Where there is
// none, or one in an earlier format, it returns a scratch store.
func OpenReadOnly(dir string) (*Store, error) {
	version, err := storedVersion(dir)
	if err != nil {
		return nil, err
	}
	if version < Version {
		return OpenScratch(dir)
	}
	s, err := connect(dir, readOnlyURI(dir))
	if err == nil {
		s.readOnly = true
	}
	return s, err
}

// OpenScratch returns a copy of the store in dir that can be changed freely and is never saved.
func OpenScratch(dir string) (*Store, error) {
	version, err := storedVersion(dir)
	if err != nil {
		return nil, err
	}
	s, err := connect(dir, "file:") // SQLite's nameless database vanishes with its connection
	if err != nil {
		return nil, err
	}
	s.scratch = true
	s.db.SetMaxOpenConns(1)
	if version > 0 {
		err = errors.Join(s.migrate(0, version), s.copyFrom(readOnlyURI(dir)))
	}
	if err = errors.Join(err, s.migrate(version, Version)); err != nil {
		_ = s.Close()
		return nil, Explain(dir, err)
	}
	return s, nil
}

// storedVersion is the format of the store in dir, or 0 where there is none.
func storedVersion(dir string) (int, error) {
	if !Exists(dir) {
		return 0, nil
	}
	s, err := connect(dir, readOnlyURI(dir))
	if err != nil {
		return 0, err
	}
	defer func() { _ = s.Close() }()
	version, err := s.version()
	return version, Explain(dir, err)
}

// IsReadOnly reports that the store cannot be changed.
func (s *Store) IsReadOnly() bool { return s.readOnly }

// IsScratch reports that changes to the store are never saved.
func (s *Store) IsScratch() bool { return s.scratch }

// copyFrom leaves the snapshot's texts where they are, to be read when needed: they are as large as the tree.
// It leaves the search index out too, since a copy runs no tool.
func (s *Store) copyFrom(source string) error {
	if _, err := s.db.Exec("PRAGMA busy_timeout = 60000; ATTACH ? AS original", source); err != nil {
		return err
	}
	s.attached = true
	return s.Update(func(tx *Tx) error {
		tables, err := collect(tx, column[string], `SELECT name FROM main.sqlite_schema
			WHERE type = 'table' AND name NOT IN ('snapshot_texts', 'sqlite_sequence') AND name NOT LIKE 'recall%'`)
		for _, table := range tables {
			if err := tx.run("INSERT INTO main." + table + " SELECT * FROM original." + table); err != nil {
				return err
			}
		}
		return err
	})
}

func readOnlyURI(dir string) string {
	uri := fileURI(dir) + "?mode=ro&_pragma=busy_timeout(60000)"
	for _, log := range []string{"-wal", "-journal"} {
		if _, err := os.Lstat(filepath.Join(dir, FileName+log)); err == nil {
			return uri
		}
	}
	// Even a read-only connection would create the log files that an idle store lacks.
	return uri + "&immutable=1"
}
