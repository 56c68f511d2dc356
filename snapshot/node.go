package snapshot

import (
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"hypervigilant/internal/change"
	"hypervigilant/internal/store"
)

// state is what the last look at a file showed.
type state uint8

const (
	unread  state = iota // listed or advanced, and not read since
	present              // seen holds its content
	absent               // gone, and still recorded
	skipped              // there but not readable as a file; what is recorded stays
	secret               // never read; only its identity is followed
	ignored              // by git
)

// content is a version without its text. The zero content is an absent file.
type content struct {
	hash           change.Hash
	size           int64
	exists, binary bool
}

func contentOf(v *change.Version) content {
	if v == nil {
		return content{}
	}
	return content{hash: v.Hash, size: v.Size, exists: true, binary: v.Binary}
}

type file struct {
	folder *folder
	path   string
	stamp  atomic.Uint64 // of the metadata that goes with seen; 0 has the next visit read the file
	idle   atomic.Bool   // absent, ignored or removed: only a listing or git can bring it back

	state          state
	firstListed    bool // found by the first listing of this run, so earlier rules may have left it out
	seen, recorded content
	identity       uint64
	ticket         uint64 // of the look that state and seen come from
	listed         uint64 // ticket of the last listing that named it
	oldUntil       int64  // last modified before this time, it joins the snapshot silently
	skipReason     string
}

func (f *file) name() string { return f.path[len(f.folder.prefix):] }

// withheld reports that the file's text must not be kept.
func (f *file) withheld() bool { return f.state == secret || f.state == ignored }

// attached is false once the file has been taken out of the tree.
func (f *file) attached() bool { return f.folder.files[f.name()] == f && !f.folder.removed }

type folder struct {
	parent   *folder
	prefix   string        // the path with a final slash; "" for the root
	location string        // for the operating system
	stamp    atomic.Uint64 // of the metadata that goes with the listing; 0 has the next visit list it

	files   map[string]*file
	folders map[string]*folder
	listing []*file // files as a slice that is never modified; nil when out of date

	listed      uint64 // ticket of the last listing that named it
	oldUntil    int64  // handed down to what the next listing finds
	fault       string // why it cannot be looked into; what is recorded below it stays
	mount       bool   // a drive belongs here
	gone        bool   // deleted, and kept while files below it are still recorded
	removed     bool   // taken out of the tree
	ignored     bool
	firstListed bool // the next listing is the first of this run
	hasRules    bool // holds a .gitignore
}

func (d *folder) path() string { return strings.TrimSuffix(d.prefix, "/") }

func (d *folder) name() string { return d.path()[len(d.parent.prefix):] }

// open reports whether the folder is one to look into, as far as it alone goes.
func (d *folder) open() bool { return !d.gone && !d.ignored && !d.removed }

// reachable reports whether nothing above the folder stands in the way of a visit.
func (d *folder) reachable() bool {
	return d.open() && (d.parent == nil || d.parent.fault == "" && d.parent.reachable())
}

// faulty reports a fault at or above the folder.
func (d *folder) faulty() bool { return d != nil && (d.fault != "" || d.parent.faulty()) }

func (d *folder) fileList() []*file {
	if d.listing == nil && len(d.files) > 0 {
		d.listing = slices.AppendSeq(make([]*file, 0, len(d.files)), maps.Values(d.files))
	}
	return d.listing
}

// subtree yields the folder and then all below it, in no set order.
func (d *folder) subtree() iter.Seq[*folder] {
	return func(yield func(*folder) bool) {
		for stack := []*folder{d}; len(stack) > 0; {
			next := stack[len(stack)-1]
			if !yield(next) {
				return
			}
			stack = slices.AppendSeq(stack[:len(stack)-1], maps.Values(next.folders))
		}
	}
}

// allFiles yields the files at and below the folder.
func (d *folder) allFiles() iter.Seq[*file] {
	return func(yield func(*file) bool) {
		for sub := range d.subtree() {
			for _, f := range sub.files {
				if !yield(f) {
					return
				}
			}
		}
	}
}

// The methods below need the tree's lock.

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
