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
	share := t.opts.MaxCPUPercent / 100
	hot := &poller{wake: make(chan struct{}, 1), share: 2 * share, step: t.pollHot}
	folders := &poller{wake: make(chan struct{}, 1), share: share, step: t.pollFolders}
	t.locked(func() { t.activity = []chan struct{}{hot.wake, folders.wake} })
	return []*poller{
		hot,
		folders,
		{share: share, step: t.pollEverything, delay: t.opts.Interval / 2},
		{share: share / 10, step: t.pollContent, delay: t.tuning.rehashPeriod},
	}
}

func (t *Tree) pollHot(ctx context.Context) time.Duration {
	idle, period := t.sinceLastSave(), t.tuning.hotPeriod
	switch {
	case idle < workingFor:
		t.poll(ctx, t.hotVisits(true))
		return period
	case idle < nearbyFor:
		t.poll(ctx, t.nearbyVisits())
		return nearbySlowdown(t.currentPlan().files) * period
	}
	t.poll(ctx, t.hotVisits(false))
	return restSlowdown * period
}

func (t *Tree) pollFolders(ctx context.Context) time.Duration {
	if t.sinceLastSave() >= workingFor {
		return nearbyFor
	}
	t.poll(ctx, t.workedInVisits())
	t.poll(ctx, t.currentPlan().folders)
	return t.tuning.folderPeriod
}

func (t *Tree) pollContent(ctx context.Context) time.Duration {
	t.poll(ctx, t.nextRehash())
	return t.tuning.rehashPeriod
}

// poll leaves failures to the full sweep, which meets them too.
func (t *Tree) poll(ctx context.Context, visits []visit) {
	_ = t.newPass(ctx, t.tuning.pollerWidth).run(visits)
}

func (t *Tree) pollEverything(ctx context.Context) time.Duration {
	p := t.newPass(ctx, t.tuning.sweepWidth)
	err := p.await(func() error {
		if err := p.run(t.currentPlan().everything); err != nil {
			return err
		}
		return p.followIgnoreRules()
	}, p.keepWaiting)
	if ctx.Err() == nil {
		t.report(troubleDrive, nil)
		t.report(troubleLooking, err)
		t.report(troubleStore, t.saveIfUrgent())
		t.releaseHeld()
	}
	if t.sinceLastSave() < workingFor {
		return t.opts.Interval / 2
	}
	return t.opts.Interval
}
