package snapshot

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

const (
	maxHot       = 24   // files
	maxWarm      = 6    // files that stay hot when nobody is working, and folders whose other files are hot too
	maxHotFolder = 2000 // files; listing more would hold up the hot ones
	maxWorkedIn  = 64   // folders
)

// hotSet is where the next save is most likely.
type hotSet struct {
	files    []*file   // the latest first
	folders  []*folder // that have held a hot file, the latest first
	lastSave time.Time

	wake        chan struct{}   // ends the rest of the poller that looks at them
	wakeForWork []chan struct{} // of each poller that speeds up while someone works

	visits    []visit   // nil when out of date
	plan      *plan     // that the visits were made beside
	isWorking bool      // that they were made for
	covered   time.Time // when a glance last covered all the hot files
}

// heat puts a file first among the hot ones, and wakes the pollers that rest while nobody works. It needs mu.
func (t *Tree) heat(f *file) {
	h := &t.hot
	if i := slices.Index(h.files, f); i != 0 {
		if i > 0 {
			h.files = slices.Delete(h.files, i, i+1)
		}
		h.files, h.visits = slices.Insert(h.files[:min(len(h.files), maxHot-1)], 0, f), nil
	}
	if len(h.folders) == 0 || h.folders[0] != f.folder {
		h.folders = slices.DeleteFunc(h.folders, func(d *folder) bool { return d == f.folder || d.removed })
		h.folders = slices.Insert(h.folders[:min(len(h.folders), maxWorkedIn-1)], 0, f.folder)
	}
	if time.Since(h.lastSave) >= workingFor {
		for _, wake := range h.wakeForWork {
			signal(wake)
		}
	}
	h.lastSave = time.Now()
}

// seedHot starts from the files with the latest mtimes. On a network drive it
// returns visits that read them and some others: the last write before a stop
// may have left size and time as they were.
func (p *pass) seedHot() []visit {
	p.mu.Lock()
	seeds := slices.SortedFunc(maps.Keys(p.newest), func(a, b *file) int { return cmp.Compare(p.newest[b], p.newest[a]) })
	seeds = slices.DeleteFunc(seeds, func(f *file) bool { return f.state != present })
	seeds = seeds[:min(len(seeds), maxHot)]
	for _, f := range slices.Backward(seeds) {
		p.heat(f)
	}
	p.hot.lastSave = time.Now() // whoever starts a watcher is about to work
	if p.opts.Background {
		p.hot.lastSave = time.Time{}
	}
	p.mu.Unlock()
	if !p.opts.Network || p.fresh {
		return nil
	}
	return append(p.visitsTo(seeds, byContent), p.nextRehash()...)
}

// activity is how soon the next save is to be expected.
type activity uint8

const (
	working activity = iota
	nearby
	away
)

func (t *Tree) activity() activity {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch idle := time.Since(t.hot.lastSave); {
	case idle < workingFor:
		return working
	case idle < nearbyFor || len(t.opened.inEditor)+len(t.opened.read) > 0:
		return nearby
	}
	return away
}

// hotVisits covers the hot files and their folders and, while someone works, their neighbours.
func (t *Tree) hotVisits(isWorking bool) []visit {
	t.mu.Lock()
	defer t.mu.Unlock()
	h := &t.hot
	if h.visits != nil && h.plan == t.plan && t.plan != nil && h.isWorking == isWorking {
		return h.visits
	}
	files := h.files
	if !isWorking {
		files = files[:min(len(files), maxWarm)]
	}
	// A network drive's hot files are opened, which these must not be.
	files = slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return f.state == skipped || f.withheld() })
	h.visits, h.plan, h.isWorking = t.visitsTo(files, t.tuning.hotDepth), t.plan, isWorking
	var folders []*folder
	for _, f := range files {
		if d := f.folder; len(folders) < maxWarm && !slices.Contains(folders, d) {
			folders = append(folders, d)
			v := visit{folder: d}
			if len(d.files) <= maxHotFolder {
				v.check = listIfChanged
			}
			if isWorking {
				v.files = d.fileList()[:min(len(d.files), t.tuning.neighbours)]
			}
			h.visits = append(h.visits, v)
		}
	}
	return h.visits
}

// nearbyVisits checks only the latest file, which is cheap enough to do often. Now and then it checks all hot files.
func (t *Tree) nearbyVisits() []visit {
	t.mu.Lock()
	h := &t.hot
	if time.Since(h.covered) > glanceAtOthers || len(h.files) == 0 || h.files[0].state != present {
		h.covered = time.Now()
		t.mu.Unlock()
		return t.hotVisits(false)
	}
	defer t.mu.Unlock()
	return []visit{{folder: h.files[0].folder, files: []*file{h.files[0]}, depth: t.tuning.hotDepth}}
}

// workedInVisits covers the files of the folders that were saved in last, as work tends to return to them.
func (t *Tree) workedInVisits() (visits []visit) {
	t.mu.Lock()
	defer t.mu.Unlock()
	left := t.tuning.workedInFiles
	for _, d := range t.hot.folders {
		if len(d.files) <= left {
			visits, left = t.appendVisits(visits, visit{folder: d, files: d.fileList()}), left-len(d.files)
		}
	}
	return visits
}
