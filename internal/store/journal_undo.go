package store

import (
	"database/sql"
	"fmt"
	"strconv"
	"strings"
)

const maxNoticePaths = 20

// LastTurnToUndo is the latest turn with a write that still stands, or 0.
func (s *Store) LastTurnToUndo() (int64, error) {
	return single[int64](s.db, "SELECT turn FROM writes WHERE stage = 'done' AND kind = 'agent' AND NOT undone ORDER BY id DESC LIMIT 1")
}

// MarkUndone records that nothing is left of a turn's writes.
func (tx *Tx) MarkUndone(turn int64) error {
	return tx.run("UPDATE writes SET undone = 1 WHERE kind = 'agent' AND turn = ?", turn)
}

// UndoNotice is what a route's next message says about its undone writes, or "".
// Call told when that message has been acknowledged.
func (s *Store) UndoNotice(route string) (text string, told func(*Tx) error, err error) {
	undone, err := collect(s.db, func(rows *sql.Rows) (w Write, err error) {
		err = rows.Scan(&w.ID, &w.Path)
		return w, err
	}, "SELECT id, path FROM writes WHERE undone AND NOT told AND route = ? ORDER BY id", route)
	told = func(tx *Tx) error {
		for _, w := range undone {
			if err := tx.run("UPDATE writes SET told = 1 WHERE id = ?", w.ID); err != nil {
				return err
			}
		}
		return nil
	}
	return undoNotice(undone), told, err
}

func undoNotice(undone []Write) string {
	var names []string
	listed := map[string]bool{}
	for _, w := range undone {
		if !listed[w.Path] {
			listed[w.Path] = true
			names = append(names, strconv.Quote(w.Path))
		}
	}
	if len(names) == 0 {
		return ""
	}
	if more := len(names) - maxNoticePaths; more > 0 {
		names = append(names[:maxNoticePaths], fmt.Sprintf("and %d more", more))
	}
	return "The person undid your edits to " + strings.Join(names, ", ") + ". Do not make them again unless asked."
}
