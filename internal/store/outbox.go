package store

import (
	"database/sql"
	"time"

	"hypervigilant/internal/change"
	"hypervigilant/internal/event"
)

// Trigger is what brought a parcel about.
type Trigger string

// Only saves merge with the ones that follow.
const (
	Save     Trigger = "save"
	Scan     Trigger = "scan"
	Commit   Trigger = "commit"
	Checkout Trigger = "git" // a summary of what git itself changed
	Review   Trigger = "review"
)

// Parcel is one message that a route is owed. Each path stands in it once.
type Parcel struct {
	ID        int64 // 0 for a parcel outside the outbox
	Route     string
	Trigger   Trigger
	Commit    string // the hash, for a commit
	Note      string // said before the changes, quoted because it may come from git
	Created   time.Time
	MessageID string // set once the message may have reached the conversation
	Refusals  int    // times the message was refused for its size or content
	Problem   string // why the last attempt failed
	Changes   []change.Change
}

// Enqueue adds a parcel to the outbox. Saves merge into the route's unsent
// saves where they continue them, so a route that waits is owed net changes.
func (tx *Tx) Enqueue(p Parcel) error {
	box, err := tx.openParcel(p)
	if err != nil {
		return err
	}
	for _, c := range p.Changes {
		if !box.takes(c) {
			if box, err = tx.newParcel(p); err != nil {
				return err
			}
		}
		if err := box.add(tx, c); err != nil {
			return err
		}
	}
	return tx.run("DELETE FROM parcels WHERE route = ? AND cause = ? AND NOT EXISTS (SELECT 1 FROM parcel_changes WHERE parcel = id)",
		p.Route, Save)
}

// Parcels lists the outbox, oldest first, without the changes.
func (s *Store) Parcels() ([]Parcel, error) {
	return collect(s.db, func(rows *sql.Rows) (p Parcel, err error) {
		var created int64
		err = rows.Scan(&p.ID, &p.Route, &p.Trigger, &p.Commit, &p.Note, &created, &p.MessageID, &p.Refusals, &p.Problem)
		p.Created = time.UnixMilli(created)
		return p, err
	}, "SELECT id, route, cause, commit_hash, note, created, message_id, refusals, problem FROM parcels ORDER BY id")
}

// ParcelChanges loads a parcel's changes.
func (s *Store) ParcelChanges(id int64) ([]change.Change, error) {
	return collect(s.db, scanChange, selectChanges+"WHERE parcel = ? ORDER BY path", id)
}

// ParcelFiles lists a parcel's changes without loading their text.
func (s *Store) ParcelFiles(id int64) ([]event.File, error) {
	outlines, err := collect(s.db, scanOutline, selectOutlines, id)
	changes := make([]change.Change, len(outlines))
	for i, o := range outlines {
		changes[i] = o.Change
	}
	return event.Files(changes), err
}

// SaveAttempt records how far the sending of a parcel has come.
func (tx *Tx) SaveAttempt(p *Parcel) error {
	return tx.run("UPDATE parcels SET message_id = ?, refusals = ?, problem = ? WHERE id = ?", p.MessageID, p.Refusals, p.Problem, p.ID)
}

// DropParcels empties the outbox of one trigger's parcels.
func (tx *Tx) DropParcels(trigger Trigger) error {
	if err := tx.run("DELETE FROM parcel_changes WHERE parcel IN (SELECT id FROM parcels WHERE cause = ?)", trigger); err != nil {
		return err
	}
	return tx.run("DELETE FROM parcels WHERE cause = ?", trigger)
}

// Acknowledge removes a parcel that its route has taken.
func (tx *Tx) Acknowledge(id int64) error {
	if err := tx.run("DELETE FROM parcel_changes WHERE parcel = ?", id); err != nil {
		return err
	}
	return tx.run("DELETE FROM parcels WHERE id = ?", id)
}
