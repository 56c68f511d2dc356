package engine

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"hypervigilant/deliver"
	"hypervigilant/engine/intake"
	"hypervigilant/hooks"
	"hypervigilant/internal/clock"
	"hypervigilant/internal/event"
	"hypervigilant/internal/store"
)

const (
	// gitRecheck is how often a git operation is checked for its end.
	gitRecheck = 100 * time.Millisecond
	// troublePause follows a failure on this machine, such as a full disk or an invalid configuration.
	troublePause = time.Second
)

// run is a Task under way. One goroutine takes its steps.
type run struct {
	*parts
	task     *Task
	runner   *deliver.Runner
	outbox   *deliver.Outbox
	spaces   workspaces
	checkout *intake.Folder // the person's
	watched  *intake.Folder // the checkout, or the worktree
	queue    *hooks.Project // nil outside a repository
	sources  []intake.Source

	attemptsEnded atomic.Int64
	hookNews      string // what the hook's line was last written for
}

// Run takes changes in and delivers them, until the task is done or ctx ends.
func (e *Engine) Run(ctx context.Context, task *Task) error {
	for {
		err := e.withRunner(ctx, func(p *parts, runner *deliver.Runner) error {
			r := &run{parts: p, task: task, runner: runner}
			return r.run(ctx)
		})
		if changed, ok := errors.AsType[*changedError](err); ok && task.lasts {
			e.project.Store(changed.project)
			e.emit(event.Event{Kind: event.Info, Text: "Starting again, because " + changed.what + "."})
		} else if e.opts.DryRun {
			return err
		} else {
			return store.SetAsideIfDamaged(e.Project().StateDir, err)
		}
	}
}

func (r *run) run(ctx context.Context) error {
	release, err := r.task.lock(ctx, r.store)
	if err != nil {
		return err
	}
	r.onClose(release)
	if err := r.open(ctx); err != nil {
		return err
	}
	r.startNotifier()
	defer r.watchReplaced(ctx)()
	// Whatever ends the run aborts its turns first, and then waits for them.
	ctx, abort := context.WithCancel(ctx)
	defer r.outbox.Wait()
	defer abort()
	if err := r.task.begin(r, ctx); err != nil {
		return err
	}
	return r.loop(ctx)
}

func (r *run) open(ctx context.Context) (err error) {
	if r.checkout, err = r.openFolder(ctx, r.project.Root, ""); err != nil {
		return err
	}
	r.watched = r.checkout
	if repo := r.checkout.Repo; repo != nil && !r.opts.DryRun {
		r.queue = hooks.For(repo.Repo, r.project.Config.File)
		r.sources = append(r.sources, &intake.Commits{Options: r.intakeOptions(), Checkout: r.checkout, Queue: r.queue})
	}
	r.spaces = r.newWorkspaces(r.checkout)
	r.runner.Workspaces, r.runner.CheckConfig, r.runner.Check = r.spaces, r.checkConfig, r.checker()
	ended := func() {
		r.attemptsEnded.Add(1)
		r.wake()
	}
	if r.outbox, err = deliver.NewOutbox(r.runner, r.task.patience, ended); err == nil {
		r.onClose(r.outbox.Close)
	}
	return err
}

// wake has a Run's loop take a step. Any goroutine may call it.
func (e *Engine) wake() {
	select {
	case e.woken <- struct{}{}:
	default:
	}
}

// loop takes a step whenever something is due or has happened, and decides when the run is over.
func (r *run) loop(ctx context.Context) error {
	for lastGood := time.Now(); ; {
		again, err := r.step(ctx)
		r.updateHookLine(ctx, err)
		r.noteObstacle(err)
		wake := r.woken
		switch {
		case ctx.Err() != nil || isFatal(err):
			return errors.Join(ctx.Err(), err)
		case errors.Is(err, intake.ErrGitBusy) && r.task.patience.Bears(lastGood):
			r.outbox.Announce(err)
			again = clock.Sooner(again, time.Now().Add(gitRecheck))
		case err != nil && r.task.lasts:
			r.outbox.Announce(store.Explain(r.project.StateDir, err))
			again, wake = time.Now().Add(troublePause), nil // a queued commit would wake it at once
		case err != nil && !r.outbox.Busy():
			return err
		case again.IsZero() && !r.outbox.Busy() && !r.task.lasts:
			return r.outbox.Failure()
		default:
			lastGood = time.Now()
		}
		if r.task.tick > 0 {
			again = clock.Sooner(again, time.Now().Add(r.task.tick))
		}
		if err := clock.Sleep(ctx, again, wake); err != nil {
			return err
		}
	}
}

// isFatal reports a failure that ends a run at once, with its turns.
func isFatal(err error) bool {
	_, changed := errors.AsType[*changedError](err)
	_, leaves := errors.AsType[*leaveError](err)
	return changed || leaves || store.IsDamaged(err) || errors.Is(err, store.ErrRemoved)
}

// step takes in what is due, and starts the turns that are ready. It returns when there is more to do, or zero.
func (r *run) step(ctx context.Context) (again time.Time, err error) {
	if err := r.outbox.Collect(ctx); err != nil {
		return again, err
	}
	if err := r.checkSetup(ctx); err != nil {
		return again, err
	}
	resume, ok := r.spaces.pause()
	if !ok {
		return time.Now().Add(gitRecheck), nil
	}
	held := intake.GitBusy(r.watched.Hold())
	if held == nil {
		again, err = r.takeIn(ctx)
	}
	if resume(); held != nil || isFatal(err) {
		return again, cmp.Or(held, err)
	}
	// A source that fails holds up nothing that is in the outbox already.
	next, failure := r.outbox.Step(ctx)
	return clock.Sooner(again, next), cmp.Or(failure, err)
}

func (r *run) takeIn(ctx context.Context) (again time.Time, failure error) {
	for _, source := range r.sources {
		next, err := source.Take(ctx)
		again, failure = clock.Sooner(again, next), cmp.Or(failure, err)
	}
	return again, failure
}
