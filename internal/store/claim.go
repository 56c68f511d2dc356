package store

import (
	"fmt"
	"path/filepath"

	"github.com/gofrs/flock"
)

// A Slot lets one process claim jobs. A claimed job takes no more changes, and no other process
// sends it. The slot is a file lock, so its claims lapse when the process ends, however it ends.
type Slot struct {
	store  *Store
	number int
	lock   *flock.Flock
}

func slotLock(number int) string { return fmt.Sprintf("slot-%d.lock", number) }

// TakeSlot takes the first slot that is free.
func (s *Store) TakeSlot() (*Slot, error) {
	slot := &Slot{store: s}
	for taken := false; !taken; {
		slot.number++
		slot.lock = flock.New(filepath.Join(s.dir, slotLock(slot.number)))
		if s.scratch {
			break
		}
		var err error
		if taken, err = slot.lock.TryLock(); err != nil {
			return nil, Explain(s.dir, err)
		}
	}
	if err := s.Update(slot.dropLapsedClaims); err != nil {
		slot.Close()
		return nil, err
	}
	return slot, nil
}

// Number tells the slot from those of other processes. It is never 0.
func (s *Slot) Number() int { return s.number }

// Close gives the slot up.
func (s *Slot) Close() { _ = s.lock.Unlock() }

func (s *Slot) dropLapsedClaims(tx *Tx) error {
	numbers, err := collect(tx, column[int], "SELECT slot FROM jobs WHERE slot != 0 UNION SELECT asker FROM jobs WHERE asker != 0")
	for _, number := range numbers {
		if s.isAnother(number) {
			continue
		}
		if err := tx.run("UPDATE jobs SET slot = iif(slot = ?1, 0, slot), asker = iif(asker = ?1, 0, asker) WHERE ?1 IN (slot, asker)", number); err != nil {
			return err
		}
	}
	return err
}

// isAnother reports whether another process holds the slot of that number.
func (s *Slot) isAnother(number int) bool {
	return number != 0 && number != s.number && !s.store.scratch && IsLocked(s.store.dir, slotLock(number))
}

// Claim shows choose the outbox, and claims and loads the job that it returns, if any. It is one
// transaction, so no save can merge into the job after it has been read.
func (s *Slot) Claim(choose func([]Job) *Job) (job *Job, err error) {
	err = s.store.Update(func(tx *Tx) error {
		jobs, err := collect(tx, scanJob, selectJobs)
		if err != nil {
			return err
		}
		for i := range jobs {
			j := &jobs[i]
			j.Elsewhere, j.Reserved, j.Ours = s.isAnother(j.slot), s.isAnother(j.asker), j.asker == s.number
		}
		if job = choose(jobs); job == nil {
			return nil
		}
		if job.Changes, err = tx.changesOf(job.ID); err != nil {
			return err
		}
		return tx.run("UPDATE jobs SET slot = ? WHERE id = ?", s.number, job.ID)
	})
	if err != nil {
		return nil, err
	}
	return job, nil
}

// Release ends the claim on a job that stays in the outbox, and records how far it has come.
func (tx *Tx) Release(job *Job) error {
	if err := tx.SaveAttempt(job); err != nil {
		return err
	}
	return tx.run("UPDATE jobs SET slot = 0 WHERE id = ?", job.ID)
}

// IsSending reports whether a process that is still there has claimed the job.
func (s *Store) IsSending(job Job) bool { return job.slot != 0 && IsLocked(s.dir, slotLock(job.slot)) }
