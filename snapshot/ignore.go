package snapshot

import (
	"slices"
	"time"
)

const ignoreFileName = ".gitignore"

// ignoreStamps digests the files that decide what git ignores.
type ignoreStamps struct {
	rules, index uint64
	newest       int64 // the latest mtime among the rules
}

// inquiry asks git anew about files and folders that are in the tree.
type inquiry struct {
	folders  []*folder
	files    []*file
	verdicts []bool // for the folders, then the files
}

// inquiryAbout takes everything in reach, or only what is ignored so far.
func (t *Tree) inquiryAbout(everything bool) *inquiry {
	t.mu.Lock()
	defer t.mu.Unlock()
	q := &inquiry{}
	for d := range t.root.subtree() {
		if d.faulty() || d.gone {
			continue
		}
		if d.parent != nil && (everything || d.ignored) {
			q.folders = append(q.folders, d)
		}
		for _, f := range d.files {
			if f.state == ignored || everything && f.state != secret {
				q.files = append(q.files, f)
			}
		}
	}
	return q
}

func (p *pass) ask(q *inquiry) (err error) {
	paths := make([]string, 0, len(q.folders)+len(q.files))
	for _, d := range q.folders {
		paths = append(paths, d.path())
	}
	for _, f := range q.files {
		paths = append(paths, f.path)
	}
	q.verdicts, err = p.opts.Selection.Ignored(p.ctx, paths)
	return err
}

// obey drops what git has come to ignore, and returns visits to what it no
// longer does. Of that, what was last modified before oldUntil is no addition.
func (t *Tree) obey(q *inquiry, oldUntil int64) (visits []visit) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for i, d := range q.folders {
		switch {
		case d.removed || d.faulty() || d.ignored == q.verdicts[i]:
		case q.verdicts[i]:
			t.ignoreFolder(d)
		default:
			d.ignored, d.oldUntil, t.plan = false, oldUntil, nil
			t.unsaved.note(folderKey(d))
			visits = append(visits, visit{folder: d, check: listAlways})
		}
	}
	var lifted []*file
	for i, f := range q.files {
		switch isIgnored := q.verdicts[len(q.folders)+i]; {
		case isIgnored == (f.state == ignored) || f.state == secret || !f.attached() || f.folder.faulty():
		case isIgnored:
			t.withhold(f, ignored)
		default:
			f.oldUntil = oldUntil
			t.setState(f, unread)
			t.unsaved.note(f.path)
			lifted = append(lifted, f)
		}
	}
	return append(visits, t.visitsTo(lifted, byMetadata)...)
}

func (t *Tree) ignoreFolder(d *folder) {
	for _, sub := range d.folders {
		t.removeFolder(sub)
	}
	for _, f := range d.files {
		t.removeFile(f)
	}
	d.ignored, d.oldUntil, d.hasRules, t.plan = true, 0, false, nil
	d.stamp.Store(0)
	t.unsaved.note(folderKey(d))
}

func (t *Tree) stampIgnoreFiles() (s ignoreStamps) {
	outside, index := t.opts.Selection.IgnoreFiles()
	for _, location := range slices.Concat(outside, t.currentPlan().ruleFiles) {
		i, _ := anywhere.stat(location) // a missing file has a stamp too
		s.rules, s.newest = digest(s.rules, i.stamp(t.opts.Network)), max(s.newest, i.mtime)
	}
	if index != "" {
		i, _ := anywhere.stat(index)
		s.index = i.stamp(t.opts.Network)
	}
	return s
}

// followIgnoreRules asks git again when its rules have changed. A change of the index can only end an exclusion.
func (p *pass) followIgnoreRules() error {
	now := p.stampIgnoreFiles()
	var before ignoreStamps
	p.locked(func() { before = p.ignore })
	if now == before {
		return nil
	}
	q := p.inquiryAbout(now.rules != before.rules)
	if err := p.ask(q); err != nil {
		return err
	}
	changedAt := time.Now().UnixNano()
	if now.newest > before.newest {
		changedAt = now.newest
	}
	p.locked(func() { p.ignore = now })
	return p.run(p.obey(q, changedAt))
}
