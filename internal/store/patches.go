package store

// maxPatches is how many reviewed patches are remembered.
const maxPatches = 10_000

// PatchCommit returns the latest commit that brought a patch, or "".
func (s *Store) PatchCommit(patchID string) (string, error) {
	return single[string](s.db, "SELECT commit_hash FROM patches WHERE patch_id = ?", patchID)
}

// RememberPatch records that commit brought a patch.
func (tx *Tx) RememberPatch(patchID, commit string) error {
	if err := tx.run("INSERT OR REPLACE INTO patches VALUES (?, ?)", patchID, commit); err != nil {
		return err
	}
	return tx.run("DELETE FROM patches WHERE rowid <= last_insert_rowid() - ?", maxPatches)
}
