package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"hypervigilant/deliver"
	"hypervigilant/engine/project"
	"hypervigilant/hooks"
	"hypervigilant/internal/clock"
	"hypervigilant/internal/event"
	"hypervigilant/internal/store"
)

const (
	// workerPatience is how long the worker bears failures, a rebase or an owner. What is left waits for the next commit.
	workerPatience = 10 * time.Minute
	workerCheck    = 250 * time.Millisecond
)

// errStartOver ends a worker's run when an owner has come or the hooks are gone.
var errStartOver = errors.New("start over")

// work is the Task of the hook's worker. Its only source is the queue of commits.
var work = &Task{
	notifies: true, patience: deliver.Patience{Span: workerPatience}, tick: workerCheck,
	lock: func(ctx context.Context, st *store.Store) (func(), error) { return st.Lock(ctx, store.WorkerLock) },
	begin: func(r *run, _ context.Context) error {
		r.say(event.Info, fmt.Sprintf("Worker (pid %d) started at %s", os.Getpid(), time.Now().Format(time.DateTime)))
		return nil
	},
	check: func(r *run) error {
		if store.IsLocked(r.project.StateDir, store.OwnerLock) || r.queue == nil || !r.queue.Installed() {
			return errStartOver
		}
		return nil
	},
}

type worker struct {
	queue *hooks.Project
	load  func() (*project.Project, error)
	opts  Options
	begun bool // it has moved commits to the outbox, and so answers for them
}

// Work delivers the hook's queue until it is empty, unless another worker is at it.
// It loads the project itself, so that it can leave word of a configuration that it cannot use.
func Work(ctx context.Context, queue *hooks.Project, load func() (*project.Project, error), opts Options) error {
	w := &worker{queue: queue, load: load, opts: opts}
	queue.Wake()
	for {
		unlock, ok, err := queue.TryLock()
		if !ok {
			return err
		}
		before, _ := queue.Pending()
		err = w.serve(ctx)
		unlock()
		// The worker of a commit made just now may have found the lock held, so that commit is ours.
		// Only the entries that have had their chance are left behind.
		after, _ := queue.Pending()
		if ctx.Err() != nil || len(after) == 0 || slices.Equal(before, after) {
			return err
		}
	}
}

func (w *worker) serve(ctx context.Context) error {
	for w.queue.Installed() {
		err := w.serveOnce(ctx)
		if _, changed := errors.AsType[*changedError](err); changed || errors.Is(err, errStartOver) {
			continue
		}
		if entries, _ := w.queue.Pending(); err != nil && len(entries) > 0 && ctx.Err() == nil {
			_ = w.queue.SetNotice(hooks.Waiting(hooks.Reason(err))) // the log has the error too
		}
		return err
	}
	return nil
}

func (w *worker) serveOnce(ctx context.Context) error {
	p, err := w.load()
	if err != nil {
		return err
	}
	if p, err = p.AsTrusted(); err != nil {
		return err
	}
	if store.IsLocked(p.StateDir, store.OwnerLock) {
		return w.standBy(ctx, p)
	}
	w.begun = true
	return New(p, w.opts).Run(ctx, work)
}

// standBy leaves the commits to the owner, and takes over if that ends before it has taken them.
func (w *worker) standBy(ctx context.Context, p *project.Project) error {
	for since := time.Now(); time.Since(since) < workerPatience; {
		if err := clock.Sleep(ctx, time.Now().Add(workerCheck), nil); err != nil {
			return err
		}
		if entries, err := w.queue.Pending(); err != nil || len(entries) == 0 && (!w.begun || !hasCommitJobs(p)) {
			return err
		}
		if !store.IsLocked(p.StateDir, store.OwnerLock) {
			return errStartOver
		}
	}
	return nil
}

func hasCommitJobs(p *project.Project) bool {
	st, err := store.OpenReadOnly(p.StateDir)
	if err != nil {
		return false
	}
	defer func() { _ = st.Close() }()
	jobs, _ := st.Jobs()
	return slices.ContainsFunc(jobs, func(job store.Job) bool { return job.Trigger == store.Commit })
}
