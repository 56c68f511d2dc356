package store

import (
	"database/sql"
	"time"

	"hypervigilant/internal/change"
	"hypervigilant/internal/event"
)

// Trigger is what brought a job about.
type Trigger string

// Only saves merge with the ones that follow.
const (
	Save     Trigger = "save"
	Scan     Trigger = "scan"
	Commit   Trigger = "commit"
	Checkout Trigger = "git" // a summary of what git itself changed
	Review   Trigger = "review"
)

// Job is one message that a route is owed. Each path stands in it once.
type Job struct {
	ID        int64 // 0 for a job outside the outbox
	Route     string
	Trigger   Trigger
	Commit    string // the hash, for a commit
	Branch    string // that the commit was made on; "" on a detached HEAD
	Note      string // said before the changes, quoted because it may come from git
	Created   time.Time
	MessageID string // set once the message may have reached the conversation
	Refusals  int    // times the message was refused for its size or content
	Problem   string // why the last attempt failed
	Changes   []change.Change
}

// Enqueue adds a job to the outbox. Saves merge into the route's unsent
// saves where they continue them, so a route that waits is owed net changes.
func (tx *Tx) Enqueue(p Job) error {
	box, err := tx.openJob(p)
	if err != nil {
		return err
	}
	for _, c := range p.Changes {
		if !box.takes(c) {
			if box, err = tx.newJob(p); err != nil {
				return err
			}
		}
		if err := box.add(tx, c); err != nil {
			return err
		}
	}
	return tx.run("DELETE FROM jobs WHERE route = ? AND cause = ? AND NOT EXISTS (SELECT 1 FROM job_changes WHERE job = id)",
		p.Route, Save)
}

// Jobs lists the outbox, oldest first, without the changes.
func (s *Store) Jobs() ([]Job, error) {
	return collect(s.db, func(rows *sql.Rows) (p Job, err error) {
		var created int64
		err = rows.Scan(&p.ID, &p.Route, &p.Trigger, &p.Commit, &p.Branch, &p.Note, &created, &p.MessageID, &p.Refusals, &p.Problem)
		p.Created = time.UnixMilli(created)
		return p, err
	}, "SELECT id, route, cause, commit_hash, branch, note, created, message_id, refusals, problem FROM jobs ORDER BY id")
}

// JobChanges loads a job's changes.
func (s *Store) JobChanges(id int64) ([]change.Change, error) {
	return collect(s.db, scanChange, selectChanges+"WHERE job = ? ORDER BY path", id)
}

// JobFiles lists a job's changes without loading their text.
func (s *Store) JobFiles(id int64) ([]event.File, error) {
	outlines, err := collect(s.db, scanOutline, selectOutlines, id)
	changes := make([]change.Change, len(outlines))
	for i, o := range outlines {
		changes[i] = o.Change
	}
	return event.Files(changes), err
}

// SaveAttempt records how far the sending of a job has come.
func (tx *Tx) SaveAttempt(p *Job) error {
	return tx.run("UPDATE jobs SET message_id = ?, refusals = ?, problem = ? WHERE id = ?", p.MessageID, p.Refusals, p.Problem, p.ID)
}

// DropJobs empties the outbox of one trigger's jobs.
func (tx *Tx) DropJobs(trigger Trigger) error {
	if err := tx.run("DELETE FROM job_changes WHERE job IN (SELECT id FROM jobs WHERE cause = ?)", trigger); err != nil {
		return err
	}
	return tx.run("DELETE FROM jobs WHERE cause = ?", trigger)
}

// Acknowledge removes a job that its route has taken.
func (tx *Tx) Acknowledge(id int64) error {
	if err := tx.run("DELETE FROM job_changes WHERE job = ?", id); err != nil {
		return err
	}
	return tx.run("DELETE FROM jobs WHERE id = ?", id)
}
