package store

import (
	"database/sql"
	"encoding/json"

	"hypervigilant/internal/display"
	"hypervigilant/internal/event"
)

// Events are kept only until a follower has had time to read them.
const (
	maxEvents     = 500
	maxEventBytes = 8 << 10 // of its text
	maxEventFiles = 100
)

// AddEvents makes events visible to other processes.
func (tx *Tx) AddEvents(events []event.Event) error {
	for _, e := range events {
		e.Text, e.Files = display.Clip(e.Text, maxEventBytes), e.Files[:min(len(e.Files), maxEventFiles)]
		text, err := json.Marshal(e)
		if err != nil {
			return err
		}
		if err := tx.run("INSERT INTO events (event) VALUES (?)", string(text)); err != nil {
			return err
		}
	}
	return tx.run("DELETE FROM events WHERE id <= (SELECT max(id) FROM events) - ?", maxEvents)
}

// LastEvent is the sequence number of the newest event, or 0.
func (s *Store) LastEvent() (int64, error) {
	return single[int64](s.db, "SELECT coalesce(max(id), 0) FROM events")
}

// EventsAfter lists the events that came after a sequence number. They are numbered across all processes.
func (s *Store) EventsAfter(sequence int64) ([]event.Event, error) {
	return collect(s.db, func(rows *sql.Rows) (e event.Event, err error) {
		var id int64
		var text []byte
		if err := rows.Scan(&id, &text); err != nil {
			return e, err
		}
		err = json.Unmarshal(text, &e)
		e.Sequence = id
		return e, err
	}, "SELECT id, event FROM events WHERE id > ? ORDER BY id", sequence)
}
