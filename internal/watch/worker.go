package watch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"time"

	"hypervigilant/deliver"
	"hypervigilant/hooks"
	"hypervigilant/internal/event"
	"hypervigilant/internal/project"
	"hypervigilant/internal/store"
)

const (
	// workerPatience is how long the worker bears failures, a rebase or an owner. What is left waits for the next commit.
	workerPatience = 10 * time.Minute
	workerCheck    = 250 * time.Millisecond
)

// errStartOver ends a worker's run when an owner has come or the configuration has changed.
var errStartOver = errors.New("start over")

type worker struct {
	queue *hooks.Project
	load  func() (*project.Project, error)
	opts  Options
	begun bool // it has moved commits to the outbox, and so answers for them
}

// Work delivers the hook's queue until it is empty, unless another worker is at it.
func Work(ctx context.Context, queue *hooks.Project, load func() (*project.Project, error), opts Options) error {
	w := &worker{queue: queue, load: load, opts: opts}
	queue.Ring()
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
		if errors.Is(err, errStartOver) {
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
	if err := w.queue.CheckPin(p.Config); err != nil {
		return err
	}
	if store.Locked(p.StateDir, store.OwnerLock) {
		return w.standBy(ctx, p)
	}
	w.begun = true
	return run(ctx, p, w.opts, (*loop).openAsWorker, func(l *loop) error { return w.work(ctx, l) })
}

// standBy leaves the commits to the owner, and is there if it ends before it has taken them.
func (w *worker) standBy(ctx context.Context, p *project.Project) error {
	for since := time.Now(); time.Since(since) < workerPatience; {
		if err := sleep(ctx, time.Now().Add(workerCheck), nil); err != nil {
			return err
		}
		if entries, err := w.queue.Pending(); err != nil || len(entries) == 0 && (!w.begun || !hasCommitJobs(p)) {
			return err
		}
		if !store.Locked(p.StateDir, store.OwnerLock) {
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
	return slices.ContainsFunc(jobs, func(p store.Job) bool { return p.Trigger == store.Commit })
}

func (l *loop) openAsWorker(ctx context.Context) error {
	return l.openToDeliver(ctx, func(st *store.Store) (func(), error) { return st.Lock(ctx, store.WorkerLock) })
}

func (w *worker) work(ctx context.Context, l *loop) error {
	l.say(event.Info, fmt.Sprintf("Worker (pid %d) started at %s", os.Getpid(), time.Now().Format(time.DateTime)))
	credential, _ := l.project.Config.Credential(l.project.Root)
	for moving := time.Now(); ; {
		again, err := l.step(ctx, deliver.Patience{Span: workerPatience})
		switch {
		case errors.Is(err, errGitBusy) && time.Since(moving) < workerPatience:
			again = time.Now().Add(gitRecheck) // a rebase runs its last hook before it has ended
		case err != nil:
			return err
		case again.IsZero():
			return l.outbox.Failure()
		default:
			moving = time.Now()
		}
		if err := sleep(ctx, deliver.Sooner(again, time.Now().Add(workerCheck)), nil); err != nil {
			return err
		}
		if store.Locked(l.project.StateDir, store.OwnerLock) || !w.queue.Installed() || w.isOutdated(l.project, credential) {
			return errStartOver
		}
	}
}

// isOutdated reports a configuration or credential that has changed, perhaps to cure what the worker is retrying.
func (w *worker) isOutdated(p *project.Project, credential string) bool {
	now, err := w.load()
	if err != nil {
		return true
	}
	current, _ := now.Config.Credential(now.Root)
	return current != credential || !reflect.DeepEqual(now.Config, p.Config)
}
