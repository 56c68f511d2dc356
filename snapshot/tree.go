// Package snapshot polls a tree of files and says what differs from what was handed on.
//
// A Tree holds two versions of each file: the one recorded in the store, and
// the one last seen on disk. Sweep and Poll keep the second current, Changes
// reports where the two differ, and Advance moves the first.
//
// All looking is done by a pass (pass.go) over a list of visits. A visit first
// compares metadata, and only where that differs does it list a folder or read
// a file. No lock is held during a call to the drive, so a hung drive stops
// nothing but the goroutine that asked.
//
// Two locks guard a Tree. Exported methods take them themselves. Tree.mu guards
// every file and folder, so all methods of those two types need it. Tree.writeMu
// is taken first, and is held while the store is written or a recorded text is
// read. A private method whose caller must hold a lock says that it needs mu or
// writeMu. The methods of load.go need none, as they run before Open returns.
package snapshot

import (
	"cmp"
	"math/rand/v2"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"hypervigilant/internal/event"
	"hypervigilant/internal/selection"
	"hypervigilant/internal/store"
)

// Options says what to watch, and how hard.
type Options struct {
	Root          string
	Scope         string // "" for the checkout, else the worktree's branch
	Selection     *selection.Selection
	MaxFileSize   int64
	Network       bool          // the root is on a network drive
	Interval      time.Duration // from one full sweep to the next, and less while someone works; 0 is a second
	MaxCPUPercent float64       // of one core, for full sweeps while nobody works; 0 chooses by drive
	Background    bool          // nobody started it in order to work here, so it rests more deeply
	ReadOnly      bool          // write nothing: there is no baseline, and Advance moves only what is in memory
	Events        event.Sink    // receives warnings; may be nil
}

// Tree is safe for concurrent use.
type Tree struct {
	opts   Options
	tuning tuning
	store  *store.Store
	access *selection.Access
	fresh  bool

	tickets atomic.Uint64 // orders looks at the disk, so that a slow one cannot undo a later one
	swept   atomic.Bool
	polling atomic.Bool
	stuck   atomic.Int32  // calls of Changes that gave up on a drive which has not answered since
	news    chan struct{} // wakes Poll

	writeMu sync.Mutex // held, before mu, while the store and the recorded versions may disagree

	mu       sync.Mutex // guards what follows, and every file and folder
	root     *folder
	plan     *plan // nil after files or folders came or went
	pending  map[*file]struct{}
	doubts   map[*file]doubt
	secrets  secrets
	previous previousRun
	unsaved  unsaved
	hot      hotSet
	opened   openSet
	ignore   ignoreStamps
	lastLoss time.Time // when a file was last seen to vanish or to be emptied
	rehashAt int       // the next visit of the rolling rehash

	unannounced map[*file]struct{}
	notices     []event.Event
	troubles    [troubleKinds]string // what is going wrong
	held        bool                 // Changes had to keep files back, and they are to be announced again
}

// Open loads the snapshot. It does not look at the files yet.
func Open(st *store.Store, opts Options) (*Tree, error) {
	tuning := tuningFor(opts.Network)
	opts.Interval = cmp.Or(opts.Interval, time.Second)
	opts.MaxCPUPercent = cmp.Or(opts.MaxCPUPercent, tuning.cpuPercent)
	// Links are followed to the root, and never below it.
	if root, err := filepath.EvalSymlinks(opts.Root); err == nil {
		opts.Root = root
	}
	t := &Tree{
		opts:        opts,
		tuning:      tuning,
		store:       st,
		access:      opts.Selection.Access(st),
		news:        make(chan struct{}, 1),
		root:        &folder{location: opts.Root},
		opened:      openSet{lastSweep: time.Now()},
		pending:     map[*file]struct{}{},
		doubts:      map[*file]doubt{},
		secrets:     secrets{byIdentity: map[uint64]string{}, vanished: map[string]time.Time{}, lost: map[uint64]bool{}, unstored: map[string]bool{}},
		unsaved:     unsaved{entries: map[string]struct{}{}, texts: map[string]store.PackedText{}},
		unannounced: map[*file]struct{}{},
		rehashAt:    rand.IntN(1 << 30), // so that short runs do not all check the same files
	}
	if err := t.load(); err != nil {
		return nil, err
	}
	return t, nil
}

// Fresh reports that Open found no snapshot: this is the first run.
func (t *Tree) Fresh() bool { return t.fresh }

// locked runs do under the tree's lock.
func (t *Tree) locked(do func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	do()
}

// signal wakes whoever waits on c, now or later, and never blocks.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
