package store

import "time"

// EnqueueMessage adds a person's message to the outbox. While the process with that slot lives, no other sends it.
func (tx *Tx) EnqueueMessage(job Job, slot int) (id int64, err error) {
	return single[int64](tx, `INSERT INTO jobs (route, cause, commit_hash, note, created, about_path, about_finding, teaches, asker)
		VALUES (?, ?, '', ?, ?, ?, ?, ?, ?) RETURNING id`,
		job.Route, Message, job.Note, time.Now().UnixMilli(), job.AboutPath, job.AboutFinding, job.Teaches, slot)
}

// IsAskedBy reports whether the outbox still holds a message that the process with that slot put there.
func (s *Store) IsAskedBy(id int64, slot int) (bool, error) {
	return single[bool](s.db, "SELECT 1 FROM jobs WHERE id = ? AND asker = ?", id, slot)
}
