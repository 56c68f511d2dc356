package store

import "errors"

// RenamedSecrets lists the files that once had a secret's name.
func (s *Store) RenamedSecrets() ([]string, error) {
	paths, err := collect(s.db, column[string], "SELECT path FROM renamed_secrets")
	return paths, Explain(s.dir, err)
}

// AddRenamedSecrets adds to that list.
func (tx *Tx) AddRenamedSecrets(paths []string) error {
	for _, path := range paths {
		if err := tx.run("INSERT OR IGNORE INTO renamed_secrets VALUES (?)", path); err != nil {
			return err
		}
	}
	return nil
}

// carrySecrets fills the list from the snapshots of format 1, whose entries SQL cannot unpack.
// Files that still have a secret's name come along, which changes nothing for them.
func (tx *Tx) carrySecrets() error {
	rows, err := collect(tx, column[[]byte], "SELECT entries FROM snapshot_pages UNION ALL SELECT entry FROM snapshot_updates")
	var paths []string
	for _, packed := range rows {
		err = errors.Join(err, decodeEntries(packed, func(e SnapshotEntry) {
			if e.Kind == EntrySecret {
				paths = append(paths, e.Path)
			}
		}))
	}
	if err != nil {
		return err
	}
	return tx.AddRenamedSecrets(paths)
}
