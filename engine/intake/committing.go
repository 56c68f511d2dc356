package intake

import (
	"context"
	"errors"
	"time"

	"hypervigilant/internal/clock"
	"hypervigilant/internal/event"
)

// The hooks of `git commit` may hide unstaged work and put it back. A batch would take that
// for two edits, and a write in between would fail the commit. So both wait for its end.
const (
	commitRecheck = 100 * time.Millisecond
	// quietWait is how long a wait goes unmentioned, since most commits are over at once.
	quietWait = time.Second
)

var errCommitRunning = errors.New("a git commit is running")

// commitWait is one wait for `git commit` to end.
type commitWait struct {
	since time.Time
	told  bool
}

// isRunning looks for the commit, and tells the person of a long wait once.
func (w *commitWait) isRunning(f *Folder, events event.Sink) bool {
	switch {
	case f.Repo == nil || !f.Repo.Committing():
		*w = commitWait{}
		return false
	case w.since.IsZero():
		w.since = time.Now()
	case !w.told && time.Since(w.since) > quietWait:
		w.told = true
		events(event.Event{Kind: event.Info, Text: "A git commit is running, so saves and the agent's edits wait for it."})
	}
	return true
}

// AwaitCommit returns when no `git commit` is running in the folder, or ctx ends.
func (f *Folder) AwaitCommit(ctx context.Context, events event.Sink) error {
	for wait := (&commitWait{}); wait.isRunning(f, events); {
		if err := clock.Sleep(ctx, time.Now().Add(commitRecheck), nil); err != nil {
			return err
		}
	}
	return nil
}
