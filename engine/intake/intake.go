// Package intake turns what has changed into jobs in the outbox.
//
// Saves takes them from a folder, and Commits from the queue that the git hook writes. This is the
// one place that advances the snapshot, moves findings along with their text, and makes jobs of changes.
// It never talks to the agent: delivery finds the jobs in the store.
package intake

import (
	"context"
	"errors"
	"time"

	"hypervigilant/internal/config"
	"hypervigilant/internal/event"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
)

// Source is somewhere that changes come from.
type Source interface {
	// Take moves what is due into the outbox. It returns when more will be due, or zero.
	Take(ctx context.Context) (again time.Time, err error)
}

// Options is what every source works with.
type Options struct {
	Config   *config.Config
	Store    *store.Store
	Findings *finding.Tracker
	Events   event.Sink

	Background bool // see snapshot.Options
}

// ErrGitBusy means that git is in the middle of something, and the files are not the person's work.
var ErrGitBusy = errors.New("changes wait")

// GitBusy words what Folder.Hold has answered as an ErrGitBusy, or is nil for "".
func GitBusy(hold string) error {
	if hold == "" {
		return nil
	}
	return problem.New("They go out when it is finished or aborted.", "%w: %s", ErrGitBusy, hold)
}
