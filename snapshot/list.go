package snapshot

import (
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"hypervigilant/internal/selection"
)

// listing is a folder whose new names have yet to be checked against the rules.
type listing struct {
	folder    *folder
	ticket    uint64
	stamp     uint64
	newcomers []newcomer
	known     []*file // to be checked after them
}

type newcomer struct {
	path         string
	isFolder     bool
	secret       bool
	linkedFolder bool
}

// listFolder is the only source of additions and deletions. It reports whether it could list d.
func (p *pass) listFolder(d *folder, thenAllFiles bool) bool {
	l := listing{folder: d, ticket: p.tickets.Add(1)}
	h, ok := p.enter(d)
	if !ok {
		return false
	}
	now := time.Now()
	self, mounted, err := describe(h)
	var entries []fs.DirEntry
	if err == nil {
		entries, err = h.list()
	}
	h.close()
	if err != nil {
		p.cannotEnter(d, err)
		return false
	}
	if !self.recent(now, p.opts.Network) {
		l.stamp = self.folderStamp(p.opts.Network)
	}

	var unknown []fs.DirEntry
	p.locked(func() {
		if ok = d.open() && l.ticket > d.failed; !ok {
			return
		}
		d.entered = max(d.entered, l.ticket)
		p.clearFault(d)
		p.setMount(d, d.mount || mounted)
		unknown = p.compareListing(l, entries)
		if thenAllFiles {
			l.known = d.fileList()
		}
	})
	l.newcomers = p.selectAmong(d, unknown)
	p.locked(func() { p.listings = append(p.listings, l) })
	return ok
}

// compareListing notes what has vanished, and returns the entries that the tree does not know. It needs mu.
func (p *pass) compareListing(l listing, entries []fs.DirEntry) (unknown []fs.DirEntry) {
	d := l.folder
	for _, e := range entries {
		f, sub := d.files[e.Name()], d.folders[e.Name()]
		switch {
		case sub != nil && e.Type() == fs.ModeSymlink && sub.holdsRecords():
			sub.listed = max(sub.listed, l.ticket)
			p.setFault(sub, errNowLink)
		case sub != nil && e.IsDir() && !sub.gone:
			sub.listed = max(sub.listed, l.ticket)
		case f != nil && !e.IsDir() && f.state != absent:
			f.listed = max(f.listed, l.ticket)
		default:
			unknown = append(unknown, e)
		}
	}
	if marks := selection.MarksIn(entries); d.marks != marks {
		d.marks, p.plan = marks, nil
	}
	for _, f := range d.files {
		if f.listed < l.ticket {
			p.fileVanished(f, l.ticket)
		}
	}
	for _, sub := range d.folders {
		if sub.listed < l.ticket && !sub.gone {
			p.folderVanished(sub, l.ticket)
		}
	}
	return unknown
}

// selectAmong keeps the entries that are watched, secrets wherever they are, since one may be renamed,
// and links to folders, whose files a person may expect to be watched.
func (t *Tree) selectAmong(d *folder, entries []fs.DirEntry) (newcomers []newcomer) {
	for _, e := range entries {
		n := newcomer{path: d.prefix + e.Name(), isFolder: e.IsDir()}
		var wanted bool
		if n.isFolder {
			wanted = t.opts.Selection.Enters(n.path)
		} else if wanted, _ = t.opts.Selection.Selects(n.path); !wanted {
			n.secret = t.opts.Selection.IsSecret(n.path)
			n.linkedFolder = !n.secret && e.Type() == fs.ModeSymlink && t.opts.Selection.Enters(n.path) &&
				leadsToFolder(filepath.Join(d.location, e.Name()))
		}
		if wanted || n.secret || n.linkedFolder {
			newcomers = append(newcomers, n)
		}
	}
	return newcomers
}

// leadsToFolder gives up after a second, because a link may lead to a drive that hangs.
func leadsToFolder(link string) bool {
	answer := make(chan bool, 1)
	go func() {
		info, err := os.Stat(link)
		answer <- err == nil && info.IsDir()
	}()
	select {
	case isFolder := <-answer:
		return isFolder
	case <-time.After(time.Second):
		return true
	}
}

// listAgain has d listed in the next round, but once a pass: a cached listing may go on naming what is gone.
// It needs mu.
func (p *pass) listAgain(d *folder) {
	d.stamp.Store(0)
	if p.relisted == nil {
		p.relisted = map[*folder]bool{}
	}
	if !p.relisted[d] {
		p.relisted[d] = true
		p.next = append(p.next, visit{folder: d, check: listIfChanged})
	}
}

// fileVanished needs mu.
func (t *Tree) fileVanished(f *file, ticket uint64) {
	if f.state == absent || f.ticket > ticket {
		return
	}
	if f.withheld() {
		t.rememberVanished(f)
		t.removeFile(f)
		return
	}
	if f.seen.exists || f.recorded.exists {
		t.lastLoss = time.Now()
		t.announce(f)
	}
	f.seen, f.ticket = content{}, ticket
	f.stamp.Store(0)
	delete(t.doubts, f)
	t.setState(f, absent)
}

// folderVanished deletes all below d but drives: some systems remove the mount point along with the mount.
// If a file there was read after the listing began, perhaps from a cache, the next listing decides. It needs mu.
func (t *Tree) folderVanished(d *folder, ticket uint64) (overtaken bool) {
	if d.mount && d.holdsRecords() {
		t.setFault(d, errUnmounted)
		return false
	}
	for _, sub := range d.folders {
		overtaken = t.folderVanished(sub, ticket) || overtaken
	}
	for _, f := range d.files {
		t.fileVanished(f, ticket)
		overtaken = overtaken || f.state != absent && f.ticket > ticket
	}
	if overtaken {
		d.parent.stamp.Store(0)
		return true
	}
	d.gone, d.fault, t.plan = true, "", nil
	d.stamp.Store(0)
	if len(d.files)+len(d.folders) == 0 {
		t.removeFolder(d)
	}
	return false
}
