package store

import (
	"os"
	"path/filepath"
)

// OpenReadOnly opens the store in dir without changing a byte. Where there is
// none, it returns an empty scratch store.
func OpenReadOnly(dir string) (*Store, error) {
	if !Exists(dir) {
		return emptyScratch(dir)
	}
	s, err := connect(dir, readOnlyURI(dir))
	if err != nil {
		return nil, err
	}
	s.readOnly = true
	version, err := s.version()
	if err == nil && version > 0 {
		return s, nil
	}
	_ = s.Close()
	if err != nil {
		return nil, Explain(dir, err)
	}
	return emptyScratch(dir)
}

// OpenScratch returns a copy of the store in dir that can be changed freely and is never saved.
func OpenScratch(dir string) (*Store, error) {
	original, err := OpenReadOnly(dir)
	if err != nil || original.scratch {
		return original, err
	}
	_ = original.Close()
	s, err := emptyScratch(dir)
	if err != nil {
		return nil, err
	}
	if err := s.copyFrom(readOnlyURI(dir)); err != nil {
		_ = s.Close()
		return nil, Explain(dir, err)
	}
	return s, nil
}

// IsReadOnly reports that the store cannot be changed.
func (s *Store) IsReadOnly() bool { return s.readOnly }

// IsScratch reports that changes to the store are never saved.
func (s *Store) IsScratch() bool { return s.scratch }

// emptyScratch opens SQLite's nameless database, which vanishes with its connection.
func emptyScratch(dir string) (*Store, error) {
	s, err := connect(dir, "file:")
	if err != nil {
		return nil, err
	}
	s.scratch = true
	s.db.SetMaxOpenConns(1)
	return s, s.Update(createTables)
}

// copyFrom leaves the snapshot's texts where they are, to be read when needed: they are as large as the tree.
func (s *Store) copyFrom(source string) error {
	if _, err := s.db.Exec("PRAGMA busy_timeout = 60000; ATTACH ? AS original", source); err != nil {
		return err
	}
	s.attached = true
	return s.Update(func(tx *Tx) error {
		tables, err := collect(tx, column[string],
			"SELECT name FROM main.sqlite_schema WHERE type = 'table' AND name NOT IN ('snapshot_texts', 'sqlite_sequence')")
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
