package snapshot

import (
	"cmp"

	"hypervigilant/internal/store"
)

// How files and folders are written to the store; load.go reads them back.

func folderKey(d *folder) string { return cmp.Or(d.prefix, "/") }

func folderEntry(d *folder) store.SnapshotEntry {
	e := store.SnapshotEntry{Path: folderKey(d)}
	switch {
	case d.ignored:
		e.Kind = store.EntryIgnored
	case d.mount:
		e.Kind = store.EntryMount
	case d.oldUntil != 0:
		e.Kind = store.EntryUnread
	}
	return e
}

func fileEntry(f *file) store.SnapshotEntry {
	e := store.SnapshotEntry{Path: f.path, Hash: f.recorded.hash, Size: f.recorded.size, Identity: f.identity}
	switch {
	case f.recorded.binary:
		e.Kind = store.EntryBinary
	case f.recorded.exists:
		e.Kind = store.EntryText
	case f.state == secret && f.encrypted:
		e.Kind = store.EntryEncrypted
	case f.state == secret:
		e.Kind = store.EntrySecret
	case f.state == ignored:
		e.Kind = store.EntryIgnored
	case f.oldUntil != 0:
		e.Kind = store.EntryUnread
	}
	if f.state == present && f.seen == f.recorded {
		e.Stamp = f.stamp.Load()
	}
	return e
}

// entryAt needs mu.
func (t *Tree) entryAt(key string) store.SnapshotEntry {
	switch f, d := t.find(key); {
	case f != nil:
		return fileEntry(f)
	case d != nil:
		return folderEntry(d)
	}
	return store.SnapshotEntry{Path: key}
}

// allEntries needs mu.
func (t *Tree) allEntries() []store.SnapshotEntry {
	count := 0
	for d := range t.root.subtree() {
		count += 1 + len(d.files)
	}
	entries := make([]store.SnapshotEntry, 0, count)
	add := func(e store.SnapshotEntry) {
		if e.Kind != store.EntryNone {
			entries = append(entries, e)
		}
	}
	for d := range t.root.subtree() {
		add(folderEntry(d))
		for _, f := range d.files {
			add(fileEntry(f))
		}
	}
	return entries
}
