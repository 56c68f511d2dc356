package watch

import (
	"context"
	"errors"
	"time"

	"hypervigilant/deliver"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
)

// gitRecheck is how often a git operation is checked for its end.
const gitRecheck = 100 * time.Millisecond

var errGitBusy = errors.New("changes wait")

// step takes in what is due and runs at most one turn. It returns when there is more to do, or zero.
func (l *loop) step(ctx context.Context, patience deliver.Patience) (again time.Time, err error) {
	if err := l.store.CheckInPlace(); err != nil {
		return again, err
	}
	if err := l.followGit(ctx); err != nil {
		return again, err
	}
	defer func() { l.updateNotice(err) }()
	if hold := l.gitHold(); hold != "" {
		return again, problem.New("They go out when it is finished or aborted.", "%w: %s", errGitBusy, hold)
	}
	err = l.locked(ctx, store.TurnLock, func() error {
		err := l.takeDueSaves(ctx)
		putOff := errors.Is(err, errGitWriting)
		if err != nil && !putOff {
			return err
		}
		waiting, unread := l.takeCommits(ctx)
		again, err = l.outbox.Step(ctx, patience)
		for _, e := range l.afterTurn {
			l.say(e.Kind, e.Text)
		}
		l.afterTurn = nil
		// A commit that cannot be read holds up nothing else.
		if isIdle := again.IsZero() || again.After(time.Now()); isIdle && err == nil {
			err = unread
		}
		if waiting && patience.Attempts == 0 {
			again = deliver.Sooner(again, time.Now().Add(gitRecheck))
		}
		if putOff {
			again = deliver.Sooner(again, time.Now().Add(writingRecheck))
		}
		return err
	})
	return again, err
}

// takeDueSaves closes the batch if its time has come. Otherwise it only adopts the agent's writes.
func (l *loop) takeDueSaves(ctx context.Context) error {
	if l.tree == nil {
		return nil
	}
	if due := l.batcher.Due(); !l.behind && (due.IsZero() || due.After(time.Now())) {
		return l.locked(ctx, store.WritesLock, func() error { return l.adoptWrites(ctx) })
	}
	if l.gitIsWriting() {
		return errGitWriting
	}
	ready := l.batcher.Close(time.Now())
	if l.behind {
		ready = nil
	}
	err := l.takeSaves(ctx, ready)
	l.behind = err != nil
	return err
}

// drain steps until everything is delivered, or patience runs out.
func (l *loop) drain(ctx context.Context, patience deliver.Patience) error {
	for {
		again, err := l.step(ctx, patience)
		if err != nil {
			return err
		}
		if again.IsZero() {
			return l.outbox.Failure()
		}
		if err := sleep(ctx, again, nil); err != nil {
			return err
		}
	}
}

// sleep waits for a time, where zero is never, or to be woken.
func sleep(ctx context.Context, until time.Time, wake <-chan struct{}) error {
	// Timers stand still while a laptop sleeps, so long waits are taken in pieces.
	wait := time.Minute
	if !until.IsZero() {
		wait = min(wait, time.Until(until))
	}
	select {
	case <-ctx.Done():
	case <-wake:
	case <-time.After(wait):
	}
	return ctx.Err()
}
