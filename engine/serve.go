package engine

import (
	"context"
	"errors"
	"time"

	"hypervigilant/internal/clock"
	"hypervigilant/internal/event"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
)

// The tasks of the service. Neither starts a server until there is something to deliver.
var (
	// Serve is Watch.
	Serve = &Task{lasts: true, notifies: true, lock: asOwner("service run"), begin: (*run).beginServe, check: carryOn}
	// ServeCommits is a hook's worker that stays. Like one, it makes way for `watch` and `scan`.
	ServeCommits = &Task{lasts: true, notifies: true, lock: noLock, begin: (*run).beginServeCommits, check: (*run).checkServeCommits}
)

var errNoHooks = problem.Setup("Run `hypervigilant hooks install`.", "the git hooks are not installed, so no commit is noticed")

// leaveError ends a run that would otherwise outlast any failure.
type leaveError struct{ error }

func (l *leaveError) Unwrap() error { return l.error }

func (r *run) beginServe(ctx context.Context) (err error) {
	if r.watched, err = r.spaces.watch(ctx); err != nil {
		return err
	}
	return r.watchSaves(ctx)
}

func (r *run) beginServeCommits(ctx context.Context) error {
	if err := r.becomeWorker(ctx); err != nil {
		return err
	}
	unlock, err := work.lock(ctx, r.store)
	if err != nil {
		return err
	}
	r.onClose(unlock)
	r.say(event.Watching, "Watching the commits in "+r.project.Root)
	go r.listen(ctx, func() bool { return r.whyLeave() != nil || r.queue.Behind() }, func([]string) {}) // not waited for, as its drive may hang
	return nil
}

// becomeWorker waits for a worker that is at the queue. Those of later commits wake this run, and leave.
func (r *run) becomeWorker(ctx context.Context) error {
	for {
		if err := r.whyLeave(); err != nil {
			return err
		}
		unlock, ok, err := r.queue.TryLock()
		if ok {
			r.onClose(unlock)
			return nil
		}
		if err := errors.Join(err, clock.Sleep(ctx, time.Now().Add(workerCheck), nil)); err != nil {
			return err
		}
	}
}

func (r *run) checkServeCommits() error {
	if err := r.whyLeave(); err != nil && !r.outbox.Busy() {
		return &leaveError{err}
	}
	return nil
}

// whyLeave is nil while the queue of commits is this run's to serve. Any goroutine may call it.
func (r *run) whyLeave() error {
	if r.queue == nil || !r.queue.Installed() {
		return errNoHooks
	}
	return store.CheckUnowned(r.project.StateDir)
}
