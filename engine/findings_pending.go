package engine

import (
	"context"
	"time"

	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
)

// pendingRecheck is how often AwaitReviews looks.
const pendingRecheck = 100 * time.Millisecond

// Pending is what may yet bring findings.
type Pending struct {
	Changes bool   // saves or commits have not been reviewed yet
	Served  bool   // a watcher or a worker is running
	Reason  string // why the oldest of them is stuck, if it is
}

// Pending looks in the order in which a change travels, so that one on its way is not missed.
// It compares the folder with the snapshot only under a watcher: without one, saves are not under review.
func (e *Engine) Pending(ctx context.Context) (pending Pending, err error) {
	p := e.Project()
	watched := store.IsLocked(p.StateDir, store.OwnerLock)
	pending.Served = watched || store.IsLocked(p.StateDir, store.WorkerLock)
	if watched {
		s, err := e.Status(ctx)
		if err != nil {
			return pending, err
		}
		pending.Changes = s.Baseline && len(s.Files.New)+len(s.Files.Changed)+len(s.Files.Deleted) > 0
	}
	entries, err := e.queuedCommits()
	if err != nil {
		return pending, err
	}
	pending.Changes = pending.Changes || len(entries) > 0
	err = e.reading(ctx, func(st *store.Store) error {
		jobs, err := st.Jobs()
		if len(jobs) > 0 {
			pending.Changes, pending.Reason = true, jobs[0].Problem
		}
		return err
	})
	return pending, err
}

// workerStart is how long the worker that a hook has started may take to show.
const workerStart = 3 * time.Second

// AwaitReviews returns once no change is under review. It fails if changes wait and nothing is there to send them.
func (e *Engine) AwaitReviews(ctx context.Context) error {
	defer e.progress("Waiting for the changes under review")()
	for served := time.Now(); ; {
		started := time.Now()
		pending, err := e.Pending(ctx)
		switch {
		case err != nil || !pending.Changes:
			return err
		case pending.Served:
			served = time.Now()
		case started.Sub(served) > workerStart:
			return problem.New("Run `hypervigilant watch --once` to send them; `hypervigilant status` says why they wait.",
				"changes wait for a review, and neither a watcher nor a worker is running")
		}
		// A large folder takes long to compare, and is not to be kept busy.
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(max(pendingRecheck, 2*time.Since(started))):
		}
	}
}
