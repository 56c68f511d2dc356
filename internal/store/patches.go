package store

const maxPatches = 10_000

// PatchCommit returns the latest commit that brought a patch, or "".
func (s *Store) PatchCommit(id string) (string, error) {
	return single[string](s.db, "SELECT commit_hash FROM patches WHERE id = ?", id)
}

// RememberPatch records that commit brought a patch, and forgets the oldest ones.
func (tx *Tx) RememberPatch(id, commit string) error {
	if err := tx.run("REPLACE INTO patches VALUES (?, ?)", id, commit); err != nil {
		return err
	}
	return tx.run("DELETE FROM patches WHERE rowid <= last_insert_rowid() - ?", maxPatches)
}
