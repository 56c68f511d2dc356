package store

// JournalRoots lists the folders that the journal's writes went to, the latest first.
func (s *Store) JournalRoots() ([]string, error) {
	return collect(s.db, column[string], "SELECT root FROM writes GROUP BY root ORDER BY max(id) DESC")
}

// MoveWrites records that the folder from is now at to.
func (tx *Tx) MoveWrites(from, to string) error {
	return tx.run("UPDATE writes SET root = ? WHERE root = ?", to, from)
}

// DropTemporaryFiles records that root has been removed, with any temporary files in it.
func (tx *Tx) DropTemporaryFiles(root string) error {
	if err := tx.run("DELETE FROM writes WHERE root = ? AND stage != 'done'", root); err != nil {
		return err
	}
	return tx.run("UPDATE writes SET temp = '', held_until = 0 WHERE root = ?", root)
}

// DropWritesOutside forgets the writes under every other root.
func (tx *Tx) DropWritesOutside(root string) error {
	return tx.run("DELETE FROM writes WHERE root != ?", root)
}
