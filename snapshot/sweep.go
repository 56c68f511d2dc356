package snapshot

import (
	"context"
	"maps"
	"runtime"
	"time"

	"hypervigilant/internal/problem"
)

// rehashStep is the least number of files that one step of the rolling rehash reads.
const rehashStep = 64

// Sweep looks at the whole tree once. On the first run it records the baseline,
// unless ReadOnly. No save that is made after it returns can be missed.
func (t *Tree) Sweep(ctx context.Context) error {
	defer t.emitNotices()
	p := t.newPass(ctx, t.tuning.burstWidth)
	if err := p.await(p.sweep, p.keepWaiting); err != nil {
		return err
	}
	if err := t.save(afterSweep); err != nil {
		return err
	}
	// A map does not shrink, and on the first run every file has passed through this one.
	t.locked(func() { t.pending = maps.Collect(maps.All(t.pending)) })
	t.swept.Store(true)
	return nil
}

// Rehash reads every file where metadata can hide an edit. It is for a run that ends before the rolling rehash would.
func (t *Tree) Rehash(ctx context.Context) error {
	if t.Fresh() || !t.opts.Network && runtime.GOOS != "windows" {
		return nil
	}
	defer t.emitNotices()
	p := t.newPass(ctx, t.tuning.burstWidth)
	return p.await(func() error { return p.run(thorough(t.currentPlan().everything, byContent)) }, p.keepWaiting)
}

func (t *Tree) sweepOnce(ctx context.Context) error {
	if t.swept.Load() {
		return nil
	}
	return t.Sweep(ctx)
}

func (p *pass) sweep() error {
	started := time.Now()
	known := p.inquiryAbout(true)
	if err := p.access.ReadHistory(p.ctx, "HEAD"); err != nil {
		return err
	}
	p.newest = map[*file]int64{}
	if err := p.run(thorough(p.currentPlan().everything, byMetadata)); err != nil {
		return err
	}
	if err := p.requireRoot(); err != nil {
		return err
	}
	// The listings have shown where the rule files are, and which folders are out of reach.
	p.locked(known.dropUnreachable)
	if err := p.ask(known, p.listed); err != nil {
		return err
	}
	if err := p.run(p.obey(known, p.ignoredUntil())); err != nil {
		return err
	}
	p.noteIgnoreFiles(started)
	return p.run(p.seedHot())
}

// requireRoot refuses to make a baseline of a root that cannot be listed.
func (t *Tree) requireRoot() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.root.fault == "" || !t.fresh || t.swept.Load() {
		return nil
	}
	t.notices = nil
	return problem.New("Check the path, its permissions and that its drive is mounted.", "cannot look into %s: %s", t.opts.Root, t.root.fault)
}

// ignoredUntil is the last time at which what the tree holds as ignored is known to have been.
func (t *Tree) ignoredUntil() int64 {
	if t.swept.Load() {
		return time.Now().UnixNano()
	}
	return t.previous.Until.UnixNano()
}

// noteIgnoreFiles spares polling a second inquiry, unless the rules changed during the first.
func (t *Tree) noteIgnoreFiles(asked time.Time) {
	if stamps := t.stampIgnoreFiles(); stamps.newest < asked.Add(-fineTick).UnixNano() {
		t.locked(func() { t.ignore = stamps })
	}
}

// nextRehash returns the next step of the rolling rehash, which finds the
// edits that leave size and times as they were.
func (t *Tree) nextRehash() []visit {
	all := t.currentPlan().everything
	t.mu.Lock()
	defer t.mu.Unlock()
	var step []visit
	for files := 0; files < rehashStep && len(step) < len(all); t.rehashAt++ {
		v := all[t.rehashAt%len(all)]
		step, files = append(step, v), files+max(len(v.files), 1)
	}
	return thorough(step, byContent)
}
