package snapshot

import (
	"slices"
	"strings"
	"time"

	"hypervigilant/internal/selection"
)

// ignoreStamps digests the files that decide what is closed.
type ignoreStamps struct {
	rules, index uint64
	newest       int64 // the latest mtime among the rules
}

// inquiry checks files and folders that are already in the tree against the rules.
type inquiry struct {
	folders  []*folder
	files    []*file
	verdicts []selection.Reason // for the folders, then the files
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
			if f.state == ignored || everything && (f.state != secret || f.encrypted) {
				q.files = append(q.files, f)
			}
		}
	}
	return q
}

// dropUnreachable needs mu.
func (q *inquiry) dropUnreachable() {
	q.folders = slices.DeleteFunc(q.folders, (*folder).faulty)
	q.files = slices.DeleteFunc(q.files, func(f *file) bool { return f.folder.faulty() })
}

// listed spares the rules a search for their files in the folders that this run has listed.
func (t *Tree) listed(dir string) (selection.Marks, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	_, d := t.find(strings.TrimPrefix(dir+"/", "./"))
	if d == nil || d.entered == 0 {
		return 0, false
	}
	return d.marks, true
}

// ask fills in the verdicts. Listed may be nil.
func (p *pass) ask(q *inquiry, listed selection.Listed) (err error) {
	paths := make([]string, 0, len(q.folders)+len(q.files))
	for _, d := range q.folders {
		paths = append(paths, d.prefix)
	}
	for _, f := range q.files {
		paths = append(paths, f.path)
	}
	q.verdicts, err = p.access.Checker(p.ctx, listed).All(paths)
	return err
}

// obey drops what has come to be closed, and returns visits to what no
// longer is. Of that, what was last modified before oldUntil is no addition.
func (t *Tree) obey(q *inquiry, oldUntil int64) (visits []visit) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for i, d := range q.folders {
		switch closed := q.verdicts[i] != selection.Open; {
		case d.removed || d.faulty() || d.ignored == closed:
		case closed:
			t.ignoreFolder(d)
		default:
			d.ignored, d.oldUntil, t.plan = false, oldUntil, nil
			t.unsaved.note(folderKey(d))
			visits = append(visits, visit{folder: d, check: listAlways})
		}
	}
	var lifted []*file
	for i, f := range q.files {
		switch verdict := q.verdicts[len(q.folders)+i]; {
		case f.obeys(verdict) || !f.attached() || f.folder.faulty():
		case verdict != selection.Open:
			t.closeFile(f, verdict)
		default:
			if f.encrypted {
				f.encrypted = false
				f.stamp.Store(0)
				delete(t.secrets.byIdentity, f.identity)
			}
			f.oldUntil = oldUntil
			t.setState(f, unread)
			t.unsaved.note(f.path)
			lifted = append(lifted, f)
		}
	}
	return append(visits, t.visitsTo(lifted, byMetadata)...)
}

// obeys reports that the verdict calls for no change. Only a secret by encryption can stop being one.
func (f *file) obeys(verdict selection.Reason) bool {
	switch f.state {
	case secret:
		return !f.encrypted || verdict != selection.Open && verdict != selection.RenamedSecret
	case ignored:
		return verdict != selection.Open && !verdict.IsSecret()
	default:
		return verdict == selection.Open
	}
}

// ignoreFolder needs mu.
func (t *Tree) ignoreFolder(d *folder) {
	for _, sub := range d.folders {
		t.removeFolder(sub)
	}
	for _, f := range d.files {
		t.removeFile(f)
	}
	d.ignored, d.oldUntil, d.marks, t.plan = true, 0, 0, nil
	d.stamp.Store(0)
	t.unsaved.note(folderKey(d))
}

func (t *Tree) stampIgnoreFiles() (s ignoreStamps) {
	outside, index := t.opts.Selection.OuterRuleFiles()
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

// followIgnoreRules checks again when the rules have changed. A change of the index can only end an exclusion.
func (p *pass) followIgnoreRules() error {
	now := p.stampIgnoreFiles()
	var before ignoreStamps
	p.locked(func() { before = p.ignore })
	if now == before {
		return nil
	}
	q := p.inquiryAbout(now.rules != before.rules)
	if err := p.ask(q, p.listed); err != nil {
		return err
	}
	changedAt := time.Now().UnixNano()
	if now.newest > before.newest {
		changedAt = now.newest
	}
	p.locked(func() { p.ignore = now })
	return p.run(p.obey(q, changedAt))
}
