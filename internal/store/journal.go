package store

import (
	"database/sql"
	"time"

	"hypervigilant/internal/change"
)

// The journal keeps whole turns within both bounds, and always the last one that wrote.
const (
	MaxWrites       = 1000
	MaxJournalBytes = 32 << 20
)

// WriteKind says on whose behalf a file was written.
type WriteKind string

// A Redo takes back part of an undo that could not be completed.
const (
	AgentWrite  WriteKind = "agent"
	PersonWrite WriteKind = "person" // by a command, such as `memory add --share`
	UndoWrite   WriteKind = "undo"
	RedoWrite   WriteKind = "redo"
)

// Stage is how far a write has come. It tells, after a kill, what the temporary file means.
type Stage string

// In the order in which a write passes them.
const (
	Planned Stage = "planned" // the write is not in place, and the temporary file is not needed
	Staged  Stage = "staged"  // the files may have changed places: only the disk can tell
	Done    Stage = "done"    // the write is in place, and the temporary file is not needed
)

// Write takes one file from Before to After. Nil is an absent file.
type Write struct {
	ID, Turn      int64 // an undo carries the turn that it reverts
	Route         string
	Kind          WriteKind
	Root, Path    string
	Before, After *change.Version
	Folders       int    // how many of the folders above Path, innermost first, exist only for this file
	Temp          string // the name of the temporary file beside Path
	Stage         Stage
	Undone        bool
	HeldUntil     time.Time // how long the temporary file is kept and watched once the outcome is known; may be zero
}

// BeginWrite records w before any file is touched, and gives it its id.
func (tx *Tx) BeginWrite(w *Write) (err error) {
	w.Stage = Planned
	w.ID, err = single[int64](tx, `INSERT INTO writes (turn, route, kind, root, path, folders, temp, stage)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING id`, w.Turn, w.Route, w.Kind, w.Root, w.Path, w.Folders, w.Temp, w.Stage)
	if err != nil {
		return err
	}
	return tx.run("INSERT INTO write_versions VALUES (?, ?, ?)", w.ID, packVersion(w.Before), packVersion(w.After))
}

// SetStage records how far w has come, and whether its temporary file is held.
func (tx *Tx) SetStage(w *Write, stage Stage) error {
	heldUntil := max(w.HeldUntil.UnixMilli(), 0)
	if err := tx.run("UPDATE writes SET stage = ?, held_until = ? WHERE id = ?", stage, heldUntil, w.ID); err != nil {
		return err
	}
	if stage != Done || w.Kind == AgentWrite {
		return nil
	}
	return tx.run("UPDATE writes SET undone = ? WHERE kind = 'agent' AND turn = ? AND root = ? AND path = ?",
		w.Kind == UndoWrite, w.Turn, w.Root, w.Path)
}

// EndWrite records that the temporary file is gone. A write that did not happen is forgotten.
func (tx *Tx) EndWrite(id int64) error {
	if err := tx.run("DELETE FROM writes WHERE id = ? AND stage != 'done'", id); err != nil {
		return err
	}
	if err := tx.run("UPDATE writes SET temp = '', held_until = 0 WHERE id = ?", id); err != nil {
		return err
	}
	return tx.trimJournal()
}

func (tx *Tx) trimJournal() error {
	return tx.run(`DELETE FROM writes WHERE temp = ''
		AND turn != coalesce((SELECT turn FROM writes WHERE kind = 'agent' ORDER BY id DESC LIMIT 1), -1)
		AND id != (SELECT max(id) FROM writes)
		AND turn IN (SELECT turn FROM (
			SELECT turn, count() OVER newer AS n, sum(coalesce(length(old), 0) + coalesce(length(new), 0)) OVER newer AS bytes
			FROM writes JOIN write_versions USING (id) WINDOW newer AS (ORDER BY id DESC))
		WHERE n > ? OR bytes > ?)`, MaxWrites, MaxJournalBytes)
}

// InterruptedWrites lists the writes that may have left a temporary file.
func (s *Store) InterruptedWrites() ([]Write, error) {
	return s.writes("temp != '' AND held_until = 0")
}

// HeldWrites lists the writes whose temporary file is still watched for a late save.
func (s *Store) HeldWrites() ([]Write, error) { return s.writes("held_until != 0") }

// UnseenWrites lists, oldest first, the writes under root that happened and that the snapshot has yet to adopt.
func (s *Store) UnseenWrites(root string) ([]Write, error) {
	return s.writes("stage = 'done' AND NOT seen AND root = ?", root)
}

// MarkSeen records that the snapshot has adopted a write.
func (tx *Tx) MarkSeen(id int64) error { return tx.run("UPDATE writes SET seen = 1 WHERE id = ?", id) }

// WritesOf lists what the agent wrote in a turn, oldest first.
func (s *Store) WritesOf(turn int64) ([]Write, error) {
	return s.writes("stage = 'done' AND kind = 'agent' AND turn = ?", turn)
}

// WritesSince lists, oldest first, the writes under root that happened after the one with the given id.
func (s *Store) WritesSince(root string, id int64) ([]Write, error) {
	return s.writes("stage = 'done' AND root = ? AND id > ?", root, id)
}

func (s *Store) writes(where string, args ...any) ([]Write, error) {
	return collect(s.db, scanWrite, `SELECT id, turn, route, kind, root, path, folders, temp, stage, undone, held_until, old, new
		FROM writes JOIN write_versions USING (id) WHERE `+where+" ORDER BY id", args...)
}

func scanWrite(rows *sql.Rows) (w Write, err error) {
	var before, after []byte
	var heldUntil int64
	err = rows.Scan(&w.ID, &w.Turn, &w.Route, &w.Kind, &w.Root, &w.Path, &w.Folders, &w.Temp, &w.Stage, &w.Undone, &heldUntil, &before, &after)
	if err != nil {
		return w, err
	}
	if heldUntil != 0 {
		w.HeldUntil = time.UnixMilli(heldUntil)
	}
	if w.Before, err = unpackVersion(before); err != nil {
		return w, err
	}
	w.After, err = unpackVersion(after)
	return w, err
}

// HasUnseenWrites reports whether root's snapshot has writes to adopt.
func (s *Store) HasUnseenWrites(root string) (bool, error) {
	return single[bool](s.db, "SELECT 1 FROM writes WHERE seen = 0 AND root = ? AND (stage = 'done' OR held_until = 0) LIMIT 1", root)
}

// PendingWrites has the turn of each write that a route has made under root since it last took a job:
// those of the turn under way, and of the attempts before it that were cut short.
func (s *Store) PendingWrites(route, root string) (turns []int64, err error) {
	return collect(s.db, column[int64], `SELECT turn FROM writes WHERE kind = 'agent' AND stage = 'done' AND NOT undone AND route = ?1 AND root = ?2
		AND turn > coalesce((SELECT id FROM turns WHERE route = ?1 AND outcome IN (?3, ?4, ?5) ORDER BY id DESC LIMIT 1), 0)
		AND turn IN (SELECT id FROM turns) ORDER BY id`, route, root, Delivered, Stopped, Unread)
}
