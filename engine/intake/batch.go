package intake

import (
	"context"
	"errors"

	"hypervigilant/internal/change"
)

// errGitWriting puts a batch off, because git is changing the files.
var errGitWriting = errors.New("git is writing files")

// batch is what has changed in the folder.
type batch struct {
	all, own []change.Change // own leaves out what git made
	summary  string          // of what git made
	cursor   string          // for the next batch
}

// readBatch reads the ready files, and everything if git has changed some since cursor.
func (s *Saves) readBatch(ctx context.Context, cursor string, ready func(string) bool) (b batch, err error) {
	repo := s.folder.Repo
	if repo == nil {
		b.all, err = s.tree.Changes(ctx, ready)
		return batch{all: b.all, own: b.all, cursor: cursor}, err
	}
	start := repo.Now()
	rewrote, err := repo.Rewrote(ctx, cursor)
	if err != nil {
		return b, err
	}
	if rewrote {
		// Whatever polling has not reached yet would later pass for the person's.
		if ready, err = nil, s.tree.Sweep(ctx); err != nil {
			return b, err
		}
	}
	if b.all, err = s.tree.Changes(ctx, ready); err != nil {
		return b, err
	}
	if b.own, _, b.summary, b.cursor, err = repo.Sort(ctx, cursor, b.all); err != nil {
		return b, err
	}
	if repo.Writing() || repo.Operation() != "" || repo.Moved(start) {
		return batch{}, errGitWriting
	}
	if rewrote && isFull(textSize(b.all)) {
		b.cursor = cursor
	}
	return b, nil
}

// isFull reports a batch so large that its bound may have left files behind.
func isFull(size int64) bool { return size >= change.MaxBatchText/2 }

func textSize(changes []change.Change) (size int64) {
	for _, c := range changes {
		size += int64(c.TextSize())
	}
	return size
}
