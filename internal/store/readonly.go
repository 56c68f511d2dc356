package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"modernc.org/sqlite"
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
	s, err := connectScratch(dir)
	if err != nil {
		return nil, err
	}
	if err := s.restore(readOnlyURI(dir)); err != nil {
		_ = s.Close()
		return nil, Explain(dir, err)
	}
	return s, nil
}

// IsReadOnly reports that the store cannot be changed.
func (s *Store) IsReadOnly() bool { return s.readOnly }

// IsScratch reports that changes to the store are never saved.
func (s *Store) IsScratch() bool { return s.scratch }

func emptyScratch(dir string) (*Store, error) {
	s, err := connectScratch(dir)
	if err != nil {
		return nil, err
	}
	return s, s.Update(createTables)
}

// connectScratch opens SQLite's nameless database, which vanishes with its connection.
func connectScratch(dir string) (*Store, error) {
	s, err := connect(dir, "file:")
	if err != nil {
		return nil, err
	}
	s.scratch = true
	s.db.SetMaxOpenConns(1)
	return s, nil
}

func (s *Store) restore(source string) error {
	conn, err := s.db.Conn(context.Background())
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	return conn.Raw(func(driver any) error {
		restorer, ok := driver.(interface {
			NewRestore(source string) (*sqlite.Backup, error)
		})
		if !ok {
			return errors.ErrUnsupported
		}
		backup, err := restorer.NewRestore(source)
		if err != nil {
			return err
		}
		_, err = backup.Step(-1)
		return errors.Join(err, backup.Finish())
	})
}

func readOnlyURI(dir string) string {
	uri := fileURI(dir) + "?mode=ro&_pragma=busy_timeout(60000)"
	for _, log := range []string{"-wal", "-journal"} {
		if _, err := os.Lstat(filepath.Join(dir, fileName+log)); err == nil {
			return uri
		}
	}
	// Even a read-only connection would create the log files that an idle store lacks.
	return uri + "&immutable=1"
}
