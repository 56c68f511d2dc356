package snapshot

import (
	"path/filepath"
	"slices"
	"strings"

	"hypervigilant/internal/store"
)

// The methods that reshape and search the tree. All need mu.

// addFolder returns the folder of that name in d, new if need be.
func (t *Tree) addFolder(d *folder, name string) *folder {
	sub := d.folders[name]
	if sub == nil {
		sub = &folder{parent: d, prefix: d.prefix + name + "/", location: filepath.Join(d.location, name)}
		if d.folders == nil {
			d.folders = map[string]*folder{}
		}
		d.folders[sub.name()] = sub
		t.plan = nil
	}
	return sub
}

// addFile returns the file at path, which lies directly in d, new if need be.
func (t *Tree) addFile(d *folder, path string) *file {
	f := d.files[path[len(d.prefix):]]
	if f == nil {
		f = &file{folder: d, path: path}
		if d.files == nil {
			d.files = map[string]*file{}
		}
		d.files[f.name()] = f
		d.listing, t.plan = nil, nil
	}
	return f
}

// folderOf returns the folder that holds path, made along with its parents if need be.
func (t *Tree) folderOf(path string) *folder {
	d := t.root
	for {
		name, rest, nested := strings.Cut(path, "/")
		if !nested || name == "" {
			return d
		}
		d, path = t.addFolder(d, name), rest
	}
}

// find returns the file at path or, for a path with a final slash, the folder. Either may be nil.
func (t *Tree) find(path string) (*file, *folder) {
	for d := t.root; d != nil; {
		name, rest, nested := strings.Cut(path, "/")
		switch {
		case name == "":
			return nil, d
		case !nested:
			return d.files[name], nil
		}
		d, path = d.folders[name], rest
	}
	return nil, nil
}

// setState is the one place where a file's state changes, and so whether it is pending.
func (t *Tree) setState(f *file, s state) {
	f.state = s
	f.idle.Store(s == absent || s == ignored)
	if s == unread || (s == present || s == absent) && f.seen != f.recorded {
		t.pending[f] = struct{}{}
	} else {
		delete(t.pending, f)
	}
	if s == absent && !f.recorded.exists {
		t.removeFile(f)
	}
}

// removeFile takes a file out of the tree, and out of the store with the next write.
func (t *Tree) removeFile(f *file) {
	if fileEntry(f).Kind != store.EntryNone {
		t.unsaved.note(f.path)
	}
	t.forget(f)
	f.idle.Store(true)
	delete(t.pending, f)
	delete(t.doubts, f)
	delete(f.folder.files, f.name())
	f.folder.listing, t.plan = nil, nil
	t.prune(f.folder)
}

// removeFolder takes a folder out of the tree, with all below it.
func (t *Tree) removeFolder(d *folder) {
	for _, sub := range slices.Collect(d.subtree()) {
		sub.gone = false // nothing is left for prune to do
		for _, f := range sub.files {
			t.removeFile(f)
		}
		if folderEntry(sub).Kind != store.EntryNone {
			t.unsaved.note(folderKey(sub))
		}
		sub.removed = true
	}
	delete(d.parent.folders, d.name())
	t.plan = nil
}

// prune removes deleted folders that hold nothing any more.
func (t *Tree) prune(d *folder) {
	for ; d.gone && len(d.files)+len(d.folders) == 0; d = d.parent {
		t.removeFolder(d)
	}
}
