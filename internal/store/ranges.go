package store

import (
	"database/sql"
	"slices"
	"strings"

	"hypervigilant/internal/change"
)

// maxRangeCommits is how many commits are remembered as parts of a range.
const maxRangeCommits = 10_000

// RangeCommit is one commit of a job, with what the agent is told of it.
type RangeCommit struct {
	Hash, Note string
	Bases      string // identifies the versions that its patch starts from, for an amend that comes later
}

// UnattemptedCommits lists a branch's commit jobs that nobody has begun to send, oldest first, without their changes.
func (tx *Tx) UnattemptedCommits(branch string) ([]Job, error) {
	jobs, err := collect(tx, scanJob, selectJobs)
	return slices.DeleteFunc(jobs, func(job Job) bool {
		return job.Trigger != Commit || job.Branch != branch || job.MessageID != "" || job.Refusals > 0 || job.slot != 0
	}), err
}

// CommitsOf lists the commits of a range, oldest first, or the one commit of any other job.
func (tx *Tx) CommitsOf(job Job) (commits []RangeCommit, err error) {
	if job.Backlog {
		commits, err = collect(tx, func(rows *sql.Rows) (c RangeCommit, err error) {
			err = rows.Scan(&c.Hash, &c.Note, &c.Bases)
			return c, err
		}, "SELECT hash, note, bases FROM range_commits WHERE route = ? AND tip = ? ORDER BY rowid", job.Route, job.Commit)
	}
	if len(commits) == 0 {
		commits = []RangeCommit{{Hash: job.Commit, Note: job.Note}}
	}
	return commits, err
}

// Withdraw takes a job out of the outbox, and returns its changes.
func (tx *Tx) Withdraw(job Job) ([]change.Change, error) {
	changes, err := tx.changesOf(job.ID)
	if err != nil {
		return nil, err
	}
	if err := tx.run("DELETE FROM range_commits WHERE route = ? AND tip = ?", job.Route, job.Commit); err != nil {
		return nil, err
	}
	return changes, tx.Acknowledge(job.ID)
}

// EnqueueRange adds a job that stands for several commits.
func (tx *Tx) EnqueueRange(job Job, commits []RangeCommit) error {
	for _, c := range commits {
		if err := tx.run("INSERT INTO range_commits VALUES (?, ?, ?, ?, ?)", job.Route, job.Commit, c.Hash, c.Note, c.Bases); err != nil {
			return err
		}
	}
	if err := tx.run("DELETE FROM range_commits WHERE rowid <= last_insert_rowid() - ?", maxRangeCommits); err != nil {
		return err
	}
	return tx.Enqueue(job)
}

// CommitsWith lists the latest commits that were reviewed in a turn with that file, alone or in a range.
func (s *Store) CommitsWith(path string, limit int) ([]string, error) {
	return collect(s.db, column[string], `SELECT coalesce(hash, commit_hash) FROM turns
		LEFT JOIN range_commits ON range_commits.route = turns.route AND tip = commit_hash
		WHERE commit_hash != '' AND instr(files, 'path":' || ?) GROUP BY 1 ORDER BY max(id) DESC LIMIT ?`,
		strings.Trim(jsonList([]string{path}), "[]"), limit)
}

// IsCommitOwed reports whether a commit waits in the outbox, alone or in a range.
func (s *Store) IsCommitOwed(hash string) (bool, error) {
	return single[bool](s.db, `SELECT EXISTS (SELECT 1 FROM jobs
		WHERE commit_hash = ?1 OR (route, commit_hash) IN (SELECT route, tip FROM range_commits WHERE hash = ?1))`, hash)
}
