package store

import (
	"context"
	"embed"
	"fmt"
	"io/fs"

	"hypervigilant/internal/problem"
)

// Version is the format that this build writes. It opens every earlier one.
const Version = 2

// pageSize is that of a new file. A row that just fails to share a page wastes the rest of it, and each change
// writes whole pages. So with SQLite's 4096, notes of 4 kB take twice their packed size, and a save writes thrice as much.
const pageSize = 1024

// schema has a folder for each format. Its files, in the order of their names, lead there from the format before.
//
//go:embed schema
var schema embed.FS

// version is 0 for a file without tables. A newer format is an error.
func (s *Store) version() (int, error) {
	version, err := single[int](s.db, "PRAGMA user_version")
	if version > Version {
		return 0, problem.New("Upgrade hypervigilant, or choose another state_dir.",
			"the state in %s has format %d, and this hypervigilant reads up to %d", s.dir, version, Version)
	}
	return version, err
}

// upgrade creates the tables, or brings those of an earlier format up to date.
func (s *Store) upgrade(journal string) error {
	if version, err := s.version(); err != nil || version == Version {
		return err
	}
	unlock, err := s.Lock(context.Background(), WritesLock)
	if err != nil {
		return err
	}
	defer unlock()
	// Another process may have been first.
	version, err := s.version()
	if err != nil || version == Version {
		return err
	}
	// This build takes these locks only after the upgrade, so their holder would not know the new tables.
	if version > 0 && IsDelivering(s.dir) {
		return problem.New("Stop its `watch`, or let its hook's worker finish, and run this again.",
			"an earlier release of hypervigilant is using the state in %s", s.dir)
	}
	if _, err := s.db.Exec(fmt.Sprintf("PRAGMA page_size = %d; PRAGMA journal_mode = %s", pageSize, journal)); err != nil {
		return err
	}
	return s.migrate(version, Version)
}

// migrate is one transaction, so a kill leaves the file whole in its old format.
func (s *Store) migrate(from, to int) error {
	return s.Update(func(tx *Tx) error {
		for version := from + 1; version <= to; version++ {
			err := tx.runFiles(fmt.Sprintf("schema/%d/*.sql", version))
			if err == nil && version == 2 {
				err = tx.carrySecrets()
			}
			if err == nil && version == 2 && !s.scratch { // a copy is never searched
				err = tx.index()
			}
			if err != nil {
				return fmt.Errorf("upgrade the state to format %d: %w", version, err)
			}
		}
		return tx.run(fmt.Sprintf("PRAGMA user_version = %d", to))
	})
}

func (tx *Tx) runFiles(pattern string) error {
	names, err := fs.Glob(schema, pattern)
	if err != nil {
		return err
	}
	for _, name := range names {
		statements, err := schema.ReadFile(name)
		if err != nil {
			return err
		}
		if err := tx.run(string(statements)); err != nil {
			return err
		}
	}
	return nil
}
