package snapshot

import (
	"hypervigilant/internal/change"
	"hypervigilant/internal/store"
)

// Advance moves the snapshot to the New side of each change, in one
// transaction with also, which may be nil and must not call the Tree. A change
// need not come from Changes: where it is not what was last seen, the file is
// checked again. Paths that are not watched are passed over.
//
// A ReadOnly tree moves in memory, and does not call also.
func (t *Tree) Advance(changes []change.Change, also func(*store.Tx) error) error {
	versions := t.outcome(changes)
	b := batch{texts: make(map[string]store.PackedText, len(versions))}
	for path, v := range versions {
		b.texts[path] = packText(v)
	}
	t.writeMu.Lock()
	defer t.writeMu.Unlock()
	t.locked(func() {
		for path, v := range versions {
			b.entries = append(b.entries, t.entryAfter(path, v))
		}
	})
	err := t.write(meanwhile, func(tx *store.Tx) error {
		if err := b.writeTo(tx, t.opts.Scope); err != nil || also == nil {
			return err
		}
		return also(tx)
	})
	if err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for path, v := range versions {
		delete(t.unsaved.texts, path)
		if t.opts.ReadOnly {
			t.unsaved.texts[path] = b.texts[path]
		}
		t.record(path, contentOf(v))
		if len(versions) > manyEntries { // has the next save pack them
			t.unsaved.noteQuietly(path)
		}
	}
	return nil
}

// outcome is the version that each watched path ends with.
func (t *Tree) outcome(changes []change.Change) map[string]*change.Version {
	versions := make(map[string]*change.Version, len(changes))
	for _, c := range changes {
		if _, taken := versions[c.OldPath]; c.OldPath != "" && !taken {
			versions[c.OldPath] = nil
		}
		versions[c.Path] = c.New
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for path := range versions {
		selected, _ := t.opts.Selection.Selects(path)
		if f, _ := t.find(path); !selected || f != nil && f.withheld() || t.inIgnoredFolder(path) {
			delete(versions, path)
		}
	}
	return versions
}

// inIgnoredFolder needs mu.
func (t *Tree) inIgnoredFolder(path string) bool {
	for i, c := range []byte(path) {
		if c != '/' {
			continue
		}
		if _, d := t.find(path[:i+1]); d == nil || d.ignored {
			return d != nil
		}
	}
	return false
}

// entryAfter carries the stamp over if it stands for v. It needs mu.
func (t *Tree) entryAfter(path string, v *change.Version) store.SnapshotEntry {
	e := store.EntryOf(path, v)
	if f, _ := t.find(path); f != nil && f.state == present && f.seen == contentOf(v) {
		e.Stamp, e.Identity = f.stamp.Load(), f.identity
	}
	return e
}

// record needs mu.
func (t *Tree) record(path string, c content) {
	f, _ := t.find(path)
	if f == nil && !c.exists {
		return
	}
	if f == nil {
		f = t.addFile(t.folderOf(path), path)
	}
	f.recorded, f.oldUntil = c, 0
	switch {
	case f.withheld(): // since the changes were taken
		t.forget(f)
	case f.state != unread && f.seen == c, f.state == skipped:
		t.setState(f, f.state)
	default:
		t.checkAgain(f)
	}
}

// checkAgain takes the recorded version for the one last seen, so that the
// next look announces the file only if the disk says otherwise. It needs mu.
func (t *Tree) checkAgain(f *file) {
	f.seen, f.ticket = f.recorded, t.tickets.Add(1)
	f.stamp.Store(0)
	for d := f.folder; d.gone; d = d.parent {
		d.gone, t.plan = false, nil
	}
	for d := f.folder; d.parent != nil; d = d.parent {
		d.listed = f.ticket
	}
	t.setState(f, unread)
	t.heat(f)
}

// Recorded returns the snapshot's version of path, or nil.
func (t *Tree) Recorded(path string) (v *change.Version, err error) {
	t.writeMu.Lock()
	defer t.writeMu.Unlock()
	var f *file
	t.locked(func() { f, _ = t.find(path) })
	if f == nil {
		return v, nil
	}
	return t.recordedVersion(f)
}

// recordedVersion needs writeMu.
func (t *Tree) recordedVersion(f *file) (v *change.Version, err error) {
	t.mu.Lock()
	recorded := f.recorded
	packed, queued := t.unsaved.texts[f.path]
	t.mu.Unlock()
	switch {
	case !recorded.exists:
		return v, nil
	case recorded.binary:
		return &change.Version{Hash: recorded.hash, Size: recorded.size, Binary: true}, nil
	case !queued:
		packed, err = t.store.SnapshotText(t.opts.Scope, f.path)
	}
	// Beside a running watcher, a ReadOnly tree may find the text replaced or gone.
	if err != nil || packed == nil {
		return v, err
	}
	text, err := packed.Unpack()
	if err != nil {
		return nil, store.Explain(t.store.Dir(), err)
	}
	return change.NewVersion(text), nil
}
