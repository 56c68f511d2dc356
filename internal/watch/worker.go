package watch

import (
	"context"
	"errors"
	"time"

	"hypervigilant/deliver"
	"hypervigilant/hooks"
	"hypervigilant/internal/project"
	"hypervigilant/internal/store"
)

// workerPatience is how long the worker bears failures. What is left waits for the next commit.
const workerPatience = 10 * time.Minute

// Work delivers the hook's queue until it is empty, or a watcher or scan takes over.
func Work(ctx context.Context, p *project.Project, opts Options) error {
	queue, err := hooks.Find(p.Root, p.Config.File)
	if err != nil {
		return err
	}
	if err := queue.CheckPin(p.Config); err != nil {
		return err
	}
	for !store.Locked(p.StateDir, store.OwnerLock) {
		err := run(ctx, p, opts, (*loop).openAsWorker, func(l *loop) error { return l.work(ctx) })
		if errors.Is(err, store.ErrLocked) {
			return nil
		}
		// A commit made as the lock was given up found it held, and so is this worker's.
		if entries, _ := queue.Pending(); err != nil || len(entries) == 0 {
			return err
		}
	}
	return nil
}

func (l *loop) openAsWorker(ctx context.Context) error {
	return l.openToDeliver(ctx, func(st *store.Store) (func(), error) { return st.TryLock(store.WorkerLock) })
}

func (l *loop) work(ctx context.Context) error {
	for !store.Locked(l.project.StateDir, store.OwnerLock) {
		again, err := l.step(ctx, deliver.Patience{Span: workerPatience})
		if err != nil {
			return err
		}
		if again.IsZero() {
			return l.outbox.Failure()
		}
		if err := sleep(ctx, deliver.Sooner(again, time.Now().Add(time.Second)), nil); err != nil {
			return err
		}
	}
	return nil
}
