package store

import (
	"slices"
	"testing"
)

func TestFormat1SecretsAreCarriedOver(t *testing.T) {
	dir := t.TempDir()
	old, err := connect(dir, fileURI(dir))
	if err == nil {
		err = old.migrate(0, 1)
	}
	if err == nil {
		err = old.Update(func(tx *Tx) error {
			if err := tx.ReplaceSnapshot("", []SnapshotEntry{{Path: "a.md", Kind: EntryText}, {Path: "paged.md", Kind: EntrySecret}}); err != nil {
				return err
			}
			return tx.PutSnapshotEntries("a-worktree", []SnapshotEntry{{Path: "updated.md", Kind: EntrySecret}})
		})
	}
	if err != nil || old.Close() != nil {
		t.Fatal(err)
	}
	for _, open := range []func(string) (*Store, error){OpenReadOnly, Open} {
		s, err := open(dir)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := s.RenamedSecrets(); err != nil || !slices.Equal(got, []string{"paged.md", "updated.md"}) {
			t.Errorf("got %q, %v", got, err)
		}
		_ = s.Close()
	}
}
