package store

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/gofrs/flock"
)

// isEditorKey selects the settings that hold an editor's open files. Each is named after that editor's lock.
const isEditorKey = "key > 'editor-' AND key < 'editor.'"

// OpenFiles is one editor's list of the files that it has open. It lapses with its process, however that ends.
type OpenFiles struct {
	store *Store
	name  string
	lock  *flock.Flock
}

// NewOpenFiles takes the first list that is free.
func (s *Store) NewOpenFiles() (*OpenFiles, error) {
	for number := 1; ; number++ {
		name := fmt.Sprintf("editor-%d.lock", number)
		lock := flock.New(filepath.Join(s.dir, name))
		if taken, err := lock.TryLock(); taken || err != nil {
			return &OpenFiles{s, name, lock}, Explain(s.dir, err)
		}
	}
}

// Set replaces the list.
func (o *OpenFiles) Set(paths []string) error {
	if len(paths) == 0 {
		return o.store.SetSetting(o.name, "")
	}
	return o.store.SetSetting(o.name, jsonList(paths))
}

// Close gives the list up. The next AllOpenFiles removes it.
func (o *OpenFiles) Close() { _ = o.lock.Unlock() }

// AllOpenFiles joins the lists of the editors that are running, and removes the others.
func (s *Store) AllOpenFiles() (all []string, err error) {
	type list struct{ name, paths string }
	lists, err := collect(s.db, func(rows *sql.Rows) (l list, err error) {
		err = rows.Scan(&l.name, &l.paths)
		return l, err
	}, "SELECT key, value FROM settings WHERE "+isEditorKey)
	for _, l := range lists {
		var paths []string
		if IsLocked(s.dir, l.name) {
			err = cmp.Or(err, json.Unmarshal([]byte(l.paths), &paths))
		} else {
			err = cmp.Or(err, s.Update(func(tx *Tx) error { return s.dropLapsedList(tx, l.name) }))
		}
		all = append(all, paths...)
	}
	return all, err
}

// dropLapsedList looks again inside the transaction, since a new editor may have taken the name.
func (s *Store) dropLapsedList(tx *Tx, name string) error {
	if IsLocked(s.dir, name) {
		return nil
	}
	return tx.SetSetting(name, "")
}

// HasMessagesOrEditors reports whether a person's message waits, and whether AllOpenFiles has anything to read.
// It is one query, so that a watcher at rest pays nothing more for editors that are not there.
func (s *Store) HasMessagesOrEditors() (messages, editors bool, err error) {
	err = s.db.QueryRow("SELECT EXISTS (SELECT 1 FROM jobs WHERE cause = ?), EXISTS (SELECT 1 FROM settings WHERE "+isEditorKey+")",
		Message).Scan(&messages, &editors)
	return messages, editors, err
}
