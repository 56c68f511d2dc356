package store

import (
	"database/sql"
	"errors"
	"iter"
	"maps"
	"slices"

	"hypervigilant/internal/change"
)

// snapshotPageSize is the size at which a row of entries is closed.
const snapshotPageSize = 128 << 10

// PackedText is a file's text as it is stored.
type PackedText []byte

// PackText compresses text. Callers do this ahead of the transaction, on as many cores as they have.
func PackText(text []byte) PackedText { return pack(text) }

// Unpack returns the text.
func (p PackedText) Unpack() ([]byte, error) { return unpack(p) }

// SnapshotRules returns what SetSnapshotRules stored, or nil.
func (s *Store) SnapshotRules(scope string) ([]byte, error) {
	rules, err := single[[]byte](s.db, "SELECT rules FROM snapshot_rules WHERE scope = ?", scope)
	return rules, Explain(s.dir, err)
}

// SetSnapshotRules notes the rules that the snapshot follows.
func (tx *Tx) SetSnapshotRules(scope string, rules []byte) error {
	return tx.run("INSERT INTO snapshot_rules VALUES (?1, ?2) ON CONFLICT DO UPDATE SET rules = ?2", scope, rules)
}

// ReadSnapshot visits each entry once. It returns how many were written since the last ReplaceSnapshot.
func (s *Store) ReadSnapshot(scope string, visit func(SnapshotEntry)) (updates int, err error) {
	updated := map[string]bool{}
	// One statement sees one state of the store, whatever a running watcher writes meanwhile.
	_, err = collect(s.db, func(rows *sql.Rows) (none struct{}, err error) {
		var isUpdate bool
		var packed sql.RawBytes
		if err := rows.Scan(&isUpdate, &packed); err != nil {
			return none, err
		}
		return none, decodeEntries(packed, func(e SnapshotEntry) {
			if isUpdate {
				updated[e.Path] = true
			}
			if e.Kind != EntryNone && (isUpdate || !updated[e.Path]) {
				visit(e)
			}
		})
	}, `SELECT 1, entry FROM snapshot_updates WHERE scope = ?1
		UNION ALL SELECT 0, entries FROM snapshot_pages WHERE scope = ?1`, scope)
	return len(updated), Explain(s.dir, err)
}

// SnapshotText returns the stored text of a path that has an entry, or nil.
func (s *Store) SnapshotText(scope, path string) (PackedText, error) {
	text, err := single[[]byte](s.db, "SELECT text FROM snapshot_texts WHERE scope = ? AND path = ?", scope, path)
	if text == nil && err == nil && s.attached {
		text, err = single[[]byte](s.db, "SELECT text FROM original.snapshot_texts WHERE scope = ? AND path = ?", scope, path)
	}
	return text, Explain(s.dir, err)
}

// PutSnapshot records v as the delivered version of path; nil removes it.
func (tx *Tx) PutSnapshot(scope, path string, v *change.Version) error {
	var text PackedText
	if v != nil && !v.Binary {
		text = PackText(v.Text)
	}
	if err := tx.PutSnapshotTexts(scope, map[string]PackedText{path: text}); err != nil {
		return err
	}
	return tx.PutSnapshotEntries(scope, []SnapshotEntry{EntryOf(path, v)})
}

// PutSnapshotEntries adds, replaces or removes entries, and leaves the texts alone.
func (tx *Tx) PutSnapshotEntries(scope string, entries []SnapshotEntry) error {
	return tx.runEach("INSERT INTO snapshot_updates VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET entry = ?3",
		func(yield func([]any) bool) {
			for _, e := range entries {
				if !yield([]any{scope, e.Path, e.appendTo(nil)}) {
					return
				}
			}
		})
}

// PutSnapshotTexts stores texts by path; nil removes one.
func (tx *Tx) PutSnapshotTexts(scope string, texts map[string]PackedText) error {
	var put, remove [][]any
	for _, path := range slices.Sorted(maps.Keys(texts)) {
		if text := texts[path]; text != nil {
			put = append(put, []any{scope, path, []byte(text)})
		} else {
			remove = append(remove, []any{scope, path})
		}
	}
	err := tx.runEach("INSERT INTO snapshot_texts VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET text = ?3", slices.Values(put))
	if err != nil || len(remove) == 0 {
		return err
	}
	// The text may have become a secret, so the pages that it frees are wiped too.
	if err := tx.run("PRAGMA secure_delete = ON"); err != nil {
		return err
	}
	err = tx.runEach("DELETE FROM snapshot_texts WHERE scope = ? AND path = ?", slices.Values(remove))
	return errors.Join(err, tx.run("PRAGMA secure_delete = FAST"))
}

// ReplaceSnapshot writes all entries anew, packed for quick reading, and leaves the texts alone.
func (tx *Tx) ReplaceSnapshot(scope string, entries []SnapshotEntry) error {
	if err := tx.clearScope(scope, "snapshot_pages", "snapshot_updates"); err != nil {
		return err
	}
	return tx.runEach("INSERT INTO snapshot_pages VALUES (?, ?)", func(yield func([]any) bool) {
		var page []byte
		for i, e := range entries {
			if page = e.appendTo(page); len(page) < snapshotPageSize && i < len(entries)-1 {
				continue
			}
			if !yield([]any{scope, page}) {
				return
			}
			page = page[:0]
		}
	})
}

// DropSnapshots forgets a scope, so that its next run is a first one.
func (tx *Tx) DropSnapshots(scope string) error {
	return tx.clearScope(scope, "snapshot_pages", "snapshot_updates", "snapshot_texts", "snapshot_rules")
}

func (tx *Tx) clearScope(scope string, tables ...string) error {
	for _, table := range tables {
		if err := tx.run("DELETE FROM "+table+" WHERE scope = ?", scope); err != nil {
			return err
		}
	}
	return nil
}

// runEach compiles a statement once and executes it for each row of arguments.
func (tx *Tx) runEach(statement string, rows iter.Seq[[]any]) error {
	prepared, err := tx.Prepare(statement)
	if err != nil {
		return err
	}
	defer func() { _ = prepared.Close() }()
	for args := range rows {
		if _, err := prepared.Exec(args...); err != nil {
			return err
		}
	}
	return nil
}
