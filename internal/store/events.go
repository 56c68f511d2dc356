package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"hypervigilant/internal/display"
	"hypervigilant/internal/event"
)

// Events are kept only until a follower has had time to read them.
const (
	maxEvents     = 500
	maxEventBytes = 8 << 10 // of its text
	maxEventFiles = 100
)

// followLock is shared by the processes that follow events.
const followLock = "follow.lock"

// Follow has other processes record their events, until stop is called.
func (s *Store) Follow(ctx context.Context) (stop func(), err error) {
	lock := flock.New(filepath.Join(s.dir, followLock))
	_, err = lock.TryRLockContext(ctx, lockRetry)
	return func() { _ = lock.Unlock() }, Explain(s.dir, err)
}

// IsFollowed reports whether events are worth recording.
func (s *Store) IsFollowed() bool {
	lock := flock.New(filepath.Join(s.dir, followLock), flock.SetFlag(os.O_RDONLY))
	defer func() { _ = lock.Unlock() }()
	free, err := lock.TryLock()
	return err == nil && !free
}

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
