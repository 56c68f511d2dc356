package store

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"time"

	"hypervigilant/internal/change"
	"hypervigilant/internal/event"
)

// Trigger is the kind of a job: what brought it about.
type Trigger string

// Only saves merge with the ones that follow.
const (
	Save      Trigger = "save"
	Scan      Trigger = "scan"
	Commit    Trigger = "commit"
	Checkout  Trigger = "git" // a summary of what git itself changed
	Review    Trigger = "review"
	Fix       Trigger = "fix"       // a turn that writes stored fixes, without the agent
	Message   Trigger = "message"   // a person's own words
	Dismissal Trigger = "dismissal" // tells a review's conversation that a person dismissed a finding
)

// Job is one message that a route is owed. Each path stands in it once.
type Job struct {
	ID        int64 // 0 for a job outside the outbox
	Route     string
	Trigger   Trigger
	Commit    string        // the hash, for a commit
	Branch    string        // that the commit was made on; "" on a detached HEAD
	Note      string        // said before the changes, quoted because it may come from git
	LeftOut   []change.Skip // changed files that are not sent
	Backlog   bool          // it waits behind newer work
	Created   time.Time
	MessageID string // set once the message may have reached the conversation
	Refusals  int    // times the message was refused for its size or content
	Problem   string // why the last attempt failed
	Changes   []change.Change

	Part, Parts int // of a review that takes several messages, which is never stored

	// A Message has the person's words in Note.
	AboutPath    string
	AboutFinding string
	Teaches      bool // the agent may draw a lesson from it

	// These are set only by Claim.
	Elsewhere bool // another process is sending it
	Reserved  bool // a person waits for it at another process
	Ours      bool // a person waits for it at this one

	slot, asker int
}

const selectJobs = `SELECT id, route, cause, commit_hash, branch, note, left_out, backlog, created, message_id, refusals, problem, slot,
	about_path, about_finding, teaches, asker FROM jobs ORDER BY id`

func scanJob(rows *sql.Rows) (j Job, err error) {
	var created int64
	var leftOut []byte
	err = rows.Scan(&j.ID, &j.Route, &j.Trigger, &j.Commit, &j.Branch, &j.Note, &leftOut, &j.Backlog, &created, &j.MessageID, &j.Refusals, &j.Problem, &j.slot,
		&j.AboutPath, &j.AboutFinding, &j.Teaches, &j.asker)
	j.Created = time.UnixMilli(created)
	return j, cmp.Or(err, json.Unmarshal(leftOut, &j.LeftOut))
}

// Enqueue adds a job to the outbox. Saves merge into the route's unclaimed, unsent
// saves where they continue them, so a route that waits is owed net changes.
func (tx *Tx) Enqueue(job Job) error {
	box, err := tx.openJob(job)
	if err != nil {
		return err
	}
	for _, c := range job.Changes {
		if !box.takes(c) {
			if box, err = tx.newJob(job); err != nil {
				return err
			}
		}
		if err := box.add(tx, c); err != nil {
			return err
		}
	}
	return tx.run("DELETE FROM jobs WHERE route = ? AND cause = ? AND NOT EXISTS (SELECT 1 FROM job_changes WHERE job = id)",
		job.Route, Save)
}

// Jobs lists the outbox, oldest first, without the changes.
func (s *Store) Jobs() ([]Job, error) { return collect(s.db, scanJob, selectJobs) }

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
func (tx *Tx) SaveAttempt(job *Job) error {
	return tx.run("UPDATE jobs SET message_id = ?, refusals = ?, problem = ? WHERE id = ?", job.MessageID, job.Refusals, job.Problem, job.ID)
}

// DropJobs removes one trigger's jobs, except those that are being sent.
func (tx *Tx) DropJobs(trigger Trigger) error {
	if err := tx.run("DELETE FROM job_changes WHERE job IN (SELECT id FROM jobs WHERE cause = ? AND slot = 0)", trigger); err != nil {
		return err
	}
	return tx.run("DELETE FROM jobs WHERE cause = ? AND slot = 0", trigger)
}

// Acknowledge removes a job that its route has taken.
func (tx *Tx) Acknowledge(id int64) error {
	if err := tx.run("DELETE FROM job_changes WHERE job = ?", id); err != nil {
		return err
	}
	return tx.run("DELETE FROM jobs WHERE id = ?", id)
}

func (tx *Tx) changesOf(job int64) ([]change.Change, error) {
	return collect(tx, scanChange, "SELECT path, old_path, old, new FROM job_changes WHERE job = ? ORDER BY path", job)
}
