package snapshot

import (
	"slices"
	"time"
)

// maxRead is how many files count as open for having been read. More in one sweep is a search or a backup.
const maxRead = 16

// openSet is the files that someone has open. One of them is the likeliest to be saved next.
type openSet struct {
	inEditor  []string
	read      []string // by their access times, the latest first
	lastRead  time.Time
	lastSweep time.Time // when it began
}

// SetOpenFiles says which files are open in an editor. They are polled as hot ones.
func (t *Tree) SetOpenFiles(paths []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.opened.inEditor = slices.Clone(paths[:min(len(paths), t.tuning.editorFiles)])
	signal(t.hot.wake)
}

// lookForReaders has the pass collect the files that were read since the last one that did so.
// Linux notes the first reading after a save, and otherwise one a day, so our own must leave no trace.
func (p *pass) lookForReaders() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.opts.Network {
		p.readSince = p.opened.lastSweep.Add(-fineTick).UnixNano()
	}
	p.opened.lastSweep = time.Now()
}

// checkReader is called for every file of a sweep, so it takes the lock only for one that was read.
func (p *pass) checkReader(f *file, i *info) {
	if p.readSince == 0 || i.atime <= max(p.readSince, i.mtime) || i.atime > time.Now().UnixNano() {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if f.state == present && len(p.read) <= maxRead && !slices.Contains(p.read, f.path) {
		p.read = append(p.read, f.path)
	}
}

// noteReaders takes the files that the pass has collected for open ones.
func (p *pass) noteReaders() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.read) == 0 || len(p.read) > maxRead {
		return
	}
	o := &p.opened
	earlier := slices.DeleteFunc(o.read, func(path string) bool { return slices.Contains(p.read, path) })
	o.read, o.lastRead = append(p.read, earlier[:min(len(earlier), maxRead-len(p.read))]...), time.Now()
	signal(p.hot.wake)
}

// openVisits covers the open files.
func (t *Tree) openVisits() []visit {
	t.mu.Lock()
	defer t.mu.Unlock()
	if time.Since(t.opened.lastRead) >= nearbyFor {
		t.opened.read = nil
	}
	var files []*file
	for _, path := range slices.Concat(t.opened.inEditor, t.opened.read) {
		if f, _ := t.find(path); f != nil && f.state == present {
			files = append(files, f)
		}
	}
	return t.visitsTo(files, t.tuning.hotDepth)
}
