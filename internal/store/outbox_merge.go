package store

import (
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"hypervigilant/internal/change"
)

const selectOutlines = "SELECT path, old_path, size, substr(old, 1, 16), substr(new, 1, 16) FROM job_changes WHERE job = ? ORDER BY path"

// outline is a stored change whose versions hold only their hash.
type outline struct {
	change.Change
	size int
}

// openJob is a job that still takes changes.
type openJob struct {
	id      int64
	size    int
	held    map[string]outline
	vacated map[string]bool // the old paths of its renames
}

// openJob returns the route's last job if job may merge into it, and otherwise a new one.
func (tx *Tx) openJob(job Job) (*openJob, error) {
	id, err := single[int64](tx, `SELECT id FROM jobs WHERE id = (SELECT max(id) FROM jobs WHERE route = ?)
		AND cause = ? AND message_id = '' AND refusals = 0 AND slot = 0`, job.Route, Save)
	if err != nil {
		return nil, err
	}
	if id == 0 || job.Trigger != Save {
		return tx.newJob(job)
	}
	outlines, err := collect(tx, scanOutline, selectOutlines, id)
	box := emptyJob(id)
	for _, o := range outlines {
		box.hold(o)
	}
	return box, err
}

func (tx *Tx) newJob(job Job) (*openJob, error) {
	leftOut, _ := json.Marshal(job.LeftOut) // it holds only strings
	id, err := single[int64](tx, "INSERT INTO jobs (route, cause, commit_hash, branch, note, left_out, backlog, created) VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
		job.Route, job.Trigger, job.Commit, job.Branch, job.Note, string(leftOut), job.Backlog, time.Now().UnixMilli())
	return emptyJob(id), err
}

func emptyJob(id int64) *openJob {
	return &openJob{id: id, held: map[string]outline{}, vacated: map[string]bool{}}
}

// takes reports whether the job is still one patch with c in it. It is not
// when c starts from another version, as it does after a write by the agent.
func (b *openJob) takes(c change.Change) bool {
	if b.size > change.MaxBatchText || b.vacated[c.From()] || b.vacated[c.Path] {
		return false
	}
	if _, taken := b.held[c.Path]; taken && c.OldPath != "" {
		return false
	}
	earlier, found := b.held[c.From()]
	return !found || change.Same(earlier.New, c.Old)
}

func (b *openJob) add(tx *Tx, c change.Change) error {
	if _, found := b.held[c.From()]; found {
		earlier, err := b.remove(tx, c.From())
		if err != nil {
			return err
		}
		var remains bool
		if c, remains = earlier.Then(c); !remains {
			return nil
		}
	}
	o := outline{c, c.TextSize()}
	b.hold(o)
	return tx.run("INSERT INTO job_changes VALUES (?, ?, ?, ?, ?, ?)", b.id, c.Path, c.OldPath, o.size, packVersion(c.Old), packVersion(c.New))
}

func (b *openJob) hold(o outline) {
	b.held[o.Path] = o
	b.size += o.size
	if o.OldPath != "" {
		b.vacated[o.OldPath] = true
	}
}

func (b *openJob) remove(tx *Tx, path string) (change.Change, error) {
	b.size -= b.held[path].size
	delete(b.vacated, b.held[path].OldPath)
	delete(b.held, path)
	removed, err := collect(tx, scanChange, "DELETE FROM job_changes WHERE job = ? AND path = ? RETURNING path, old_path, old, new", b.id, path)
	if err != nil {
		return change.Change{}, err
	}
	return removed[0], nil
}

func scanChange(rows *sql.Rows) (c change.Change, err error) {
	var before, after []byte
	if err := rows.Scan(&c.Path, &c.OldPath, &before, &after); err != nil {
		return c, err
	}
	var errOld, errNew error
	c.Old, errOld = unpackVersion(before)
	c.New, errNew = unpackVersion(after)
	return c, errors.Join(errOld, errNew)
}

func scanOutline(rows *sql.Rows) (o outline, err error) {
	var before, after []byte
	err = rows.Scan(&o.Path, &o.OldPath, &o.size, &before, &after)
	o.Old, o.New = unpackHash(before), unpackHash(after)
	return o, err
}
