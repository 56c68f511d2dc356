package intake

import (
	"context"
	"errors"
	"sync/atomic"

	"hypervigilant/gitwatch"
	"hypervigilant/internal/change"
	"hypervigilant/internal/store"
)

// errGitWriting puts a batch off, because git is changing the files.
var errGitWriting = errors.New("git is writing files")

// batch is what has changed in the folder, and who changed it.
type batch struct {
	all []change.Change
	gitwatch.Attribution
}

// jobs lists what the agent is told of the batch, in order.
func (b batch) jobs() []store.Job {
	jobs := []store.Job{{Trigger: store.Checkout, Note: b.Summary}}
	for _, changes := range b.Replaced {
		note := "These edits were committed or stashed, and may be no longer in the folder: " + gitwatch.Summarize(change.Paths(changes))
		jobs = append(jobs, store.Job{Trigger: store.Save, Note: note, Changes: changes})
	}
	return append(jobs, store.Job{Trigger: store.Save, Changes: b.Own})
}

// readBatch reads the ready files, and everything if git has changed some since cursor.
func (s *Saves) readBatch(ctx context.Context, cursor string, ready func(string) bool) (b batch, err error) {
	repo := s.folder.Repo
	if repo == nil {
		b.all, err = s.tree.Changes(ctx, ready)
		return batch{b.all, gitwatch.Attribution{Own: b.all, Cursor: cursor}}, err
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
	b.Attribution, err = repo.Attribute(ctx, cursor, gitwatch.Folder{Changes: b.all, Recorded: s.tree.Recorded,
		Filter: s.filter(s.folder), More: isFull(textSize(b.all))})
	if err != nil {
		return b, err
	}
	if repo.Writing() || repo.Operation() != "" || repo.Moved(start) || repo.Committing() {
		return batch{}, errGitWriting
	}
	return b, nil
}

// GitHasMoved reports, once, that git has done something and come to rest. The next Take then looks
// at what it was, since git can take an edit away before polling has seen it. It runs no process,
// and one goroutine may call it beside the others.
func (s *Saves) GitHasMoved() bool {
	if s.folder.Repo == nil {
		return false
	}
	now := s.folder.Repo.Now()
	moved := now == s.git.seen && now != s.git.reported
	if s.git.seen = now; moved {
		s.git.reported = now
		s.git.due.Store(true)
	}
	return moved
}

// gitMoves is what GitHasMoved remembers.
type gitMoves struct {
	seen, reported string
	due            atomic.Bool
}

// noticeGit makes a batch due if git has rewritten files.
func (s *Saves) noticeGit(ctx context.Context) error {
	if !s.git.due.Swap(false) {
		return nil
	}
	cursor, err := s.Store.Setting(s.folder.cursorKey())
	if err != nil {
		return err
	}
	rewrote, err := s.folder.Repo.Rewrote(ctx, cursor)
	s.behind = s.behind || rewrote
	return err
}

// isFull reports a batch so large that its bound may have left files behind.
func isFull(size int64) bool { return size >= change.MaxBatchText/2 }

func textSize(changes []change.Change) (size int64) {
	for _, c := range changes {
		size += int64(c.TextSize())
	}
	return size
}
