package snapshot

import (
	"context"
	"time"
)

// Poll watches until ctx ends, and then returns nil. It calls saved, from its
// own goroutine, with the files whose content differs from what was last seen,
// starting with those that Sweep found. What goes wrong meanwhile is a warning.
func (t *Tree) Poll(ctx context.Context, saved func(paths []string)) error {
	if err := t.sweepOnce(ctx); err != nil {
		return err
	}
	t.polling.Store(true)
	defer t.polling.Store(false)
	// The pollers are not waited for: one may hang in a call to the drive.
	for _, p := range t.pollers() {
		go p.run(ctx)
	}
	for {
		t.emitNotices()
		if paths := t.takeAnnounced(); len(paths) > 0 {
			saved(paths)
		}
		select {
		case <-t.news:
		case <-ctx.Done():
			// Only stamps and the time are at stake, and the next start does without them.
			_ = t.save(atExit)
			return nil
		}
	}
}

// pollers returns the four kinds of looking, none of which waits for another.
func (t *Tree) pollers() []*poller {
	hot := &poller{wake: make(chan struct{}, 1), step: t.pollHot}
	folders := &poller{wake: make(chan struct{}, 1), step: t.pollFolders, delay: t.tuning.folderPeriod}
	sweep := &poller{wake: make(chan struct{}, 1), step: t.pollEverything, delay: t.opts.Interval / t.tuning.workingSweeps}
	t.locked(func() { t.hot.wake, t.hot.wakeForWork = hot.wake, []chan struct{}{hot.wake, folders.wake, sweep.wake} })
	return []*poller{hot, folders, sweep, {step: t.pollContent, delay: t.tuning.rehashPeriod}}
}

// every is a pace that may take so many times max_cpu_percent.
func (t *Tree) every(period time.Duration, shares float64) pace {
	return pace{period, shares * t.opts.MaxCPUPercent / 100}
}

func (t *Tree) pollHot(ctx context.Context) pace {
	visits, slowdown := t.openVisits(), time.Duration(1)
	switch now := t.activity(); {
	case now == working:
		visits = append(visits, t.hotVisits(true)...)
	case now == nearby && len(visits) > 0:
		visits, slowdown = append(visits, t.nearbyVisits()...), openSlowdown
	case now == nearby:
		visits, slowdown = t.nearbyVisits(), nearbySlowdown(t.currentPlan().files)
	default:
		visits, slowdown = t.hotVisits(false), restSlowdown
	}
	t.poll(ctx, visits)
	return t.every(slowdown*t.tuning.hotPeriod, 2)
}

func (t *Tree) pollFolders(ctx context.Context) pace {
	if t.activity() != working {
		return t.every(nearbyFor, 1)
	}
	t.poll(ctx, t.workedInVisits())
	t.poll(ctx, t.currentPlan().folders)
	return t.every(t.tuning.folderPeriod, 1)
}

func (t *Tree) pollContent(ctx context.Context) pace {
	t.poll(ctx, t.nextRehash())
	return t.every(t.tuning.rehashPeriod, 0.1)
}

// poll leaves failures to the full sweep, which meets them too.
func (t *Tree) poll(ctx context.Context, visits []visit) {
	_ = t.newPass(ctx, t.tuning.pollerWidth).run(visits)
}

func (t *Tree) pollEverything(ctx context.Context) pace {
	p := t.newPass(ctx, t.tuning.sweepWidth)
	p.lookForReaders()
	err := p.await(func() error {
		if err := p.run(t.currentPlan().everything); err != nil {
			return err
		}
		p.noteReaders()
		return p.followIgnoreRules()
	}, p.keepWaiting)
	if ctx.Err() == nil {
		t.report(troubleDrive, nil)
		t.report(troubleLooking, err)
		t.report(troubleStore, t.saveIfUrgent())
		t.releaseHeld()
	}
	switch now := t.activity(); {
	case now == working:
		return t.every(t.opts.Interval/t.tuning.workingSweeps, t.tuning.workingShares)
	case now == away && t.opts.Background:
		return t.every(backgroundSlowdown*t.opts.Interval, 1)
	}
	return t.every(t.opts.Interval, 1)
}
