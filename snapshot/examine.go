package snapshot

import (
	"errors"
	"fmt"
	"io/fs"
	"time"

	"hypervigilant/internal/change"
	"hypervigilant/internal/store"
)

// midWriteTries is how often a file that is being written is read before it is left to the next visit.
const midWriteTries = 3

// look is one examination of a file.
type look struct {
	file    *file
	ticket  uint64
	started time.Time
	info    info
	version *change.Version
}

// doubt is a stamp so young that another write might leave it as it is. The
// file is read on every visit until a reading starts after the time given.
type doubt struct {
	stamp uint64
	until time.Time
}

// readFiles brings what is seen of these files up to date. Unless forced, it trusts an unchanged stamp.
func (p *pass) readFiles(d *folder, files []*file, force bool) {
	h, ok := p.enter(d)
	if !ok {
		return
	}
	defer h.close()
	h.cached = true // the stamp is checked again on the open file
	buffer, _ := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	for _, f := range files {
		if p.ctx.Err() != nil {
			return
		}
		err := errMidWrite
		for try := 0; try < midWriteTries && errors.Is(err, errMidWrite); try++ {
			err = p.examine(h, f, force, buffer)
			force = force || err != nil
		}
		if errors.Is(err, errMidWrite) {
			p.locked(func() { p.tryLater(f) })
		}
		p.progress.Add(1)
		if err := p.saveIfFull(); err != nil {
			p.locked(func() { p.err = err })
			return
		}
	}
}

// examine fails only for a file that is being written.
func (p *pass) examine(h handle, f *file, force bool, buffer *[]byte) error {
	if f.idle.Load() {
		return nil
	}
	l := &look{file: f, ticket: p.tickets.Add(1), started: time.Now()}
	var err error
	if l.info, err = h.stat(f.name()); err == nil && l.info.kind.IsDir() {
		err = fs.ErrNotExist
	} else if err == nil {
		if !force && l.info.stamp(p.opts.Network) == f.stamp.Load() || p.followSecret(l) {
			return nil
		}
		if reason := p.refusal(&l.info); reason != "" {
			p.apply(l, func() { p.skip(l, reason) })
			return nil
		}
		l.version, err = readVersion(h, f.name(), &l.info, p.opts.Network, buffer)
	}
	switch {
	case err == nil:
		p.collect(l)
		baseline := p.baselineText(l)
		p.apply(l, func() { p.see(l, baseline) })
	case errors.Is(err, errMidWrite):
		return err
	case isMissing(err):
		p.locked(func() { p.listAgain(f.folder) })
	case !errors.Is(err, fs.ErrPermission) && p.driveFailed(f.folder, h):
	default:
		p.apply(l, func() { p.cannotRead(l, err) })
	}
	return nil
}

// collect keeps a version for the caller, even if a later look overtakes this one.
func (p *pass) collect(l *look) {
	if p.versions == nil {
		return
	}
	if !l.version.Binary {
		l.version.Text = append([]byte{}, l.version.Text...)
	}
	p.locked(func() { p.versions[l.file] = l.version })
}

// refusal says why a file is not to be read, or is "".
func (t *Tree) refusal(i *info) string {
	switch {
	case i.kind == fs.ModeSymlink:
		return "symbolic link"
	case !i.kind.IsRegular():
		return "not a regular file"
	case i.size > t.opts.MaxFileSize:
		return fmt.Sprintf("larger than max_file_size_bytes (%d)", t.opts.MaxFileSize)
	}
	return ""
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

// see takes in a file's content. With a baseline, it is recorded at once, as no change.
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
// A change on a network drive always is, because that drive's clock may be anywhere.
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

// cannotRead skips a file until a visit can read it.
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

// tryLater leaves a file that is being written to the hot lane.
func (t *Tree) tryLater(f *file) {
	f.oldUntil = min(f.oldUntil, time.Now().UnixNano())
	f.stamp.Store(0)
	t.heat(f)
}

// driveFailed reports whether the whole folder has stopped answering, so that it is named instead of each file.
func (p *pass) driveFailed(d *folder, h handle) bool {
	h.cached = false
	_, err := h.stat(".")
	if err != nil {
		p.cannotEnter(d, err)
	}
	return err != nil
}
