package snapshot

import (
	"time"

	"hypervigilant/internal/store"
)

// doubt is a stamp so young that another write might leave it as it is. The
// file is read on every visit until a reading starts after the time given.
type doubt struct {
	stamp uint64
	until time.Time
}

// apply runs update under the lock, unless the look has been overtaken.
func (t *Tree) apply(l *look, update func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if f := l.file; f.attached() && !f.withheld() && f.state != absent && f.ticket < l.ticket {
		f.ticket = l.ticket
		update()
	}
}

// see takes in a file's content. With a baseline, it is recorded at once, as no change. It needs mu.
func (p *pass) see(l *look, baseline *store.PackedText) {
	f, now := l.file, contentOf(l.version)
	before := fileEntry(f)
	if baseline != nil && !f.recorded.exists {
		f.seen, f.recorded = now, now
		p.unsaved.putText(f.path, *baseline)
	}
	changed := now != f.seen || f.state != present && now != f.recorded
	if changed && now.size == 0 {
		p.lastLoss = time.Now()
	}
	if changed && p.versions == nil {
		p.announce(f)
	} else if changed {
		p.heat(f)
	}
	p.trustStamp(l, changed)
	f.identity, _ = l.info.identity(p.opts.Network)
	f.seen, f.oldUntil, f.firstListed, f.skipReason = now, 0, false, ""
	p.setState(f, present)
	if fileEntry(f) != before && f.seen == f.recorded {
		p.unsaved.noteQuietly(f.path)
	}
}

// trustStamp lets the look's stamp stand for the content, unless it is in doubt.
// A change on a network drive always is, because that drive's clock may be anywhere. It needs mu.
func (t *Tree) trustStamp(l *look, changed bool) {
	f, stamp := l.file, l.info.stamp(t.opts.Network)
	d, doubted := t.doubts[f]
	if !doubted || d.stamp != stamp {
		d = doubt{stamp: stamp, until: time.Now().Add(l.info.tick(t.opts.Network))}
		known := f.stamp.Load() == stamp
		doubted = !known && l.info.recent(l.started, t.opts.Network) || t.opts.Network && changed && t.swept.Load()
	}
	if doubted && l.started.Before(d.until) {
		t.doubts[f] = d
		stamp = 0
	} else {
		delete(t.doubts, f)
	}
	f.stamp.Store(stamp)
}

// skip leaves a file out for as long as its stamp stays the same. Where that hides a change, the person is told.
// It needs mu.
func (t *Tree) skip(l *look, reason string) {
	f := l.file
	if f.skipReason != reason && (f.recorded.exists || t.swept.Load() && l.info.kind.IsRegular()) {
		t.warn("%s is skipped: %s", f.path, reason)
	}
	if f.oldUntil != 0 {
		t.unsaved.noteQuietly(f.path)
	}
	f.skipReason, f.oldUntil = reason, 0
	f.stamp.Store(l.info.stamp(t.opts.Network))
	delete(t.doubts, f)
	t.setState(f, skipped)
}

// cannotRead skips a file until a visit can read it. It needs mu.
func (t *Tree) cannotRead(l *look, err error) {
	f := l.file
	reason := "cannot be read: " + cause(err)
	if f.skipReason != reason {
		t.warn("%s %s", f.path, reason)
	}
	f.skipReason, f.oldUntil = reason, min(f.oldUntil, l.started.UnixNano())
	f.stamp.Store(0)
	t.setState(f, skipped)
}

// tryLater leaves a file that is being written to the hot poller. It needs mu.
func (t *Tree) tryLater(f *file) {
	f.oldUntil = min(f.oldUntil, time.Now().UnixNano())
	f.stamp.Store(0)
	t.heat(f)
}
