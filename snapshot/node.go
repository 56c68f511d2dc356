package snapshot

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"hypervigilant/internal/change"
	"hypervigilant/internal/selection"
)

// state is what the last look at a file showed.
type state uint8

const (
	unread  state = iota // listed or advanced, and not read since
	present              // seen holds its content
	absent               // gone, and still recorded
	skipped              // there but not readable as a file; what is recorded stays
	secret               // never read; only its identity is followed
	ignored              // by git, or closed with the folder that holds it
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

func (c content) textSize() int64 {
	if c.binary {
		return 0
	}
	return c.size
}

type file struct {
	folder *folder
	path   string
	stamp  atomic.Uint64 // of the metadata that goes with seen; 0 has the next visit read the file
	idle   atomic.Bool   // absent, ignored or removed: only a listing or git can bring it back

	state          state
	encrypted      bool // a secret only for as long as git's attributes say so
	linkedFolder   bool // not selected, and in the tree only to be named as skipped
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
	entered     uint64 // ticket of its own last listing: a check that began earlier does not prove it unmounted
	failed      uint64 // the last ticket before the fault: a listing that began earlier does not end it
	oldUntil    int64  // handed down to what the next listing finds
	fault       string // why it cannot be looked into; what is recorded below it stays
	mount       bool   // a drive belongs here
	gone        bool   // deleted, and kept while files below it are still recorded
	removed     bool   // taken out of the tree
	ignored     bool
	firstListed bool            // the next listing is the first of this run
	marks       selection.Marks // from its last listing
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

func (d *folder) holdsRecords() bool {
	for f := range d.allFiles() {
		if f.recorded.exists {
			return true
		}
	}
	return false
}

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
