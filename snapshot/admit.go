package snapshot

import "hypervigilant/internal/selection"

// admitNewcomers checks the names that this round's listings found, and plans visits to the rest.
func (p *pass) admitNewcomers() error {
	var listings []listing
	p.locked(func() { listings, p.listings = p.listings, nil })
	var paths []string
	for _, l := range listings {
		for _, n := range l.newcomers {
			if n.isFolder {
				paths = append(paths, n.path+"/")
			} else {
				paths = append(paths, n.path)
			}
		}
	}
	verdicts, err := p.access.Checker(p.ctx, p.listed).All(paths)
	if err != nil {
		return err // the folders keep their old stamps, and are listed again
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, l := range listings {
		if l.folder.open() {
			p.admit(l, verdicts)
		}
		verdicts = verdicts[len(l.newcomers):]
	}
	return nil
}

// admit needs mu.
func (p *pass) admit(l listing, verdicts []selection.Reason) {
	d := l.folder
	var files []*file
	for i, n := range l.newcomers {
		if n.isFolder {
			p.admitFolder(l, n, verdicts[i] != selection.Open)
		} else if f := p.admitFile(l, n, verdicts[i]); f != nil {
			files = append(files, f)
		}
	}
	p.next = p.appendVisits(p.next, visit{folder: d, files: append(files, l.known...)})
	if d.oldUntil != 0 {
		p.unsaved.note(folderKey(d))
	}
	d.oldUntil, d.firstListed = 0, false
	d.stamp.Store(l.stamp)
}

// admitFolder needs mu.
func (p *pass) admitFolder(l listing, n newcomer, isIgnored bool) {
	name := n.path[len(l.folder.prefix):]
	if l.folder.folders[name] == nil {
		sub := p.addFolder(l.folder, name)
		sub.oldUntil, sub.firstListed = l.folder.oldUntil, l.folder.firstListed
		if sub.oldUntil != 0 {
			p.unsaved.note(folderKey(sub))
		}
	}
	sub := l.folder.folders[name]
	sub.listed, sub.gone, p.plan = max(sub.listed, l.ticket), false, nil
	if isIgnored {
		p.ignoreFolder(sub)
	} else {
		p.visitSubtree(sub)
	}
}

// visitSubtree has the next round look at all that is known at and below d. It needs mu.
func (p *pass) visitSubtree(d *folder) {
	for sub := range d.subtree() {
		p.next = p.appendVisits(p.next, visit{folder: sub, files: sub.fileList(), check: listAlways})
	}
}

// admitFile returns the file if it is to be visited. It needs mu.
func (p *pass) admitFile(l listing, n newcomer, verdict selection.Reason) *file {
	d := l.folder
	known := d.files[n.path[len(d.prefix):]]
	if known != nil && known.state != absent { // another pass was quicker, and may not have read it yet
		return known
	}
	f := p.addFile(d, n.path)
	f.listed = max(f.listed, l.ticket)
	if known == nil {
		f.oldUntil, f.firstListed = d.oldUntil, d.firstListed
	}
	f.linkedFolder = n.linkedFolder
	switch {
	case verdict.IsSecret():
		p.closeFile(f, verdict)
	case n.secret || p.wasSecret(n.path):
		p.withhold(f, secret)
	case verdict != selection.Open:
		p.withhold(f, ignored)
		return nil
	case n.linkedFolder:
		p.setState(f, skipped)
		f.oldUntil = 0
	default:
		p.setState(f, unread)
		if f.oldUntil != 0 {
			p.unsaved.note(f.path)
		}
	}
	return f
}

// closeFile withholds a file for the reason given, and tells the person of a secret that its name does not show.
// It needs mu.
func (t *Tree) closeFile(f *file, why selection.Reason) {
	if !why.IsSecret() {
		t.withhold(f, ignored)
		return
	}
	f.encrypted = why == selection.Encrypted
	if why != selection.Secret && f.state != secret && t.swept.Load() && !t.wasSecret(f.path) {
		t.warn("%s is skipped: %s", f.path, f.secrecy())
	}
	t.withhold(f, secret)
}

// withhold stops watching a file's content, and drops what is recorded of it. It needs mu.
func (t *Tree) withhold(f *file, as state) {
	t.forget(f)
	f.seen, f.oldUntil = content{}, 0
	f.stamp.Store(0)
	delete(t.doubts, f)
	t.setState(f, as)
	t.unsaved.note(f.path)
}
