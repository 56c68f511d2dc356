package snapshot

import (
	"path"
	"strings"

	"hypervigilant/internal/store"
)

// load builds the tree from the store, and queues the removal of what is no longer selected.
func (t *Tree) load() error {
	hasRules, err := t.loadRules()
	if err != nil {
		return err
	}
	t.fresh = !hasRules
	last := t.root // entries come folder by folder
	t.unsaved.updates, err = t.store.ReadSnapshot(t.opts.Scope, func(e store.SnapshotEntry) {
		t.fresh = false
		dir, name := path.Split(e.Path)
		if dir != last.prefix {
			if !t.enters(dir) {
				t.drop(e)
				return
			}
			last = t.folderOf(dir)
		}
		if name == "" {
			t.loadFolder(last, e)
		} else {
			t.loadFile(last, e)
		}
	})
	for d := range t.root.subtree() {
		d.firstListed = !t.fresh
	}
	if err != nil || !t.fresh || t.opts.ReadOnly {
		return err
	}
	t.root.oldUntil, t.unsaved.baseline = always, true
	// A first run that was killed has left texts without entries.
	return t.store.Update(func(tx *store.Tx) error { return tx.DropSnapshots(t.opts.Scope) })
}

// enters reports whether a walk from the root would reach the folder with this key.
func (t *Tree) enters(key string) bool {
	for dir := strings.TrimSuffix(key, "/"); dir != "" && dir != "."; dir = path.Dir(dir) {
		if !t.opts.Selection.Enters(dir) {
			return false
		}
	}
	return true
}

func (t *Tree) loadFolder(d *folder, e store.SnapshotEntry) {
	d.ignored, d.mount = e.Kind == store.EntryIgnored, e.Kind == store.EntryMount
	if e.Kind == store.EntryUnread {
		d.oldUntil = t.previous.Until.UnixNano()
	}
}

func (t *Tree) loadFile(d *folder, e store.SnapshotEntry) {
	selected, _ := t.opts.Selection.Selects(e.Path)
	if (e.Kind == store.EntrySecret || e.Kind == store.EntryEncrypted && selected) && !t.opts.Selection.IsAllowed(e.Path) {
		f := t.addFile(d, e.Path)
		f.encrypted = e.Kind == store.EntryEncrypted
		t.noteSecret(f, e.Identity)
		t.setState(f, secret)
		return
	}
	if !selected {
		t.drop(e)
		return
	}
	f := t.addFile(d, e.Path)
	switch e.Kind {
	case store.EntryText, store.EntryBinary:
		f.recorded = content{hash: e.Hash, size: e.Size, exists: true, binary: e.Kind == store.EntryBinary}
		f.seen, f.identity, f.state = f.recorded, e.Identity, present
		f.stamp.Store(e.Stamp)
	case store.EntryUnread:
		f.oldUntil = t.previous.Until.UnixNano()
		t.setState(f, unread)
	default: // ignored, or a secret that is now allowed: the rules decide
		t.setState(f, ignored)
	}
}

func (t *Tree) drop(e store.SnapshotEntry) {
	t.unsaved.note(e.Path)
	if e.Kind == store.EntryText {
		t.unsaved.putText(e.Path, nil)
	}
}
