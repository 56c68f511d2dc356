package snapshot

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"hypervigilant/internal/change"
	"hypervigilant/internal/selection"
)

// Tally counts files and their bytes.
type Tally struct {
	Files int   `json:"files"`
	Bytes int64 `json:"bytes"`
}

// Summary is the tree as it was last seen. Its lists are sorted, and a folder's path ends in a slash.
type Summary struct {
	Text    Tally         `json:"text"`
	Binary  Tally         `json:"binary"`
	New     []string      `json:"new"`
	Changed []string      `json:"changed"`
	Deleted []string      `json:"deleted"`
	Skipped []change.Skip `json:"skipped"`
	Ignored []string      `json:"ignored"` // by git

}

// Files is the number of selected files.
func (s Summary) Files() int { return s.Text.Files + s.Binary.Files }

// Summary describes what the last Sweep, and any polling since, has seen.
func (t *Tree) Summary() Summary { return t.SummaryOf(".") }

// SummaryOf is Summary for the files at or below top.
func (t *Tree) SummaryOf(top string) Summary {
	s := Summary{New: []string{}, Changed: []string{}, Deleted: []string{}, Skipped: []change.Skip{}, Ignored: []string{}}
	t.locked(func() { t.summarise(&s, t.root, top) })
	for _, paths := range [][]string{s.New, s.Changed, s.Deleted, s.Ignored} {
		slices.Sort(paths)
	}
	slices.SortFunc(s.Skipped, func(a, b change.Skip) int { return strings.Compare(a.Path, b.Path) })
	return s
}

// summarise counts the files at or below top. It needs mu.
func (t *Tree) summarise(s *Summary, d *folder, top string) {
	switch {
	case d.ignored:
		s.Ignored = append(s.Ignored, d.prefix)
	case d.fault != "":
		s.Skipped = append(s.Skipped, change.Skip{Path: cmp.Or(d.prefix, "./"), Reason: d.fault})
	default:
		for _, f := range d.files {
			if selection.Within(f.path, top) {
				t.summariseFile(s, f)
			}
		}
		for _, sub := range d.folders {
			t.summarise(s, sub, top)
		}
	}
}

// summariseFile needs mu.
func (t *Tree) summariseFile(s *Summary, f *file) {
	switch f.state {
	case absent:
		s.Deleted = append(s.Deleted, f.path)
	case ignored:
		s.Ignored = append(s.Ignored, f.path)
	case skipped:
		s.Skipped = append(s.Skipped, change.Skip{Path: f.path, Reason: f.skipReason})
	case secret:
		if selected, reason := t.opts.Selection.Selects(f.path); selected || reason != "" {
			s.Skipped = append(s.Skipped, change.Skip{Path: f.path, Reason: cmp.Or(reason, f.secrecy())})
		}
	case present, unread:
		s.count(f)
	}
}

func (s *Summary) count(f *file) {
	tally := &s.Text
	if f.seen.binary {
		tally = &s.Binary
	}
	tally.Files++
	tally.Bytes += f.seen.size
	if !f.recorded.exists {
		s.New = append(s.New, f.path)
	} else if f.seen != f.recorded {
		s.Changed = append(s.Changed, f.path)
	}
}

// Everything reads each selected file at or below top as an addition, however many there are:
// look at Summary first. Stale are the deletions that the snapshot has yet to take.
func (t *Tree) Everything(ctx context.Context, top string) (adds, stale []change.Change, err error) {
	if err := t.sweepOnce(ctx); err != nil {
		return nil, nil, err
	}
	defer t.emitNotices()
	var files []*file
	t.locked(func() {
		files = slices.DeleteFunc(slices.Collect(t.root.allFiles()), func(f *file) bool { return f.withheld() || !selection.Within(f.path, top) })
	})
	slices.SortFunc(files, func(a, b *file) int { return strings.Compare(a.path, b.path) })
	found := reading{}
	if err := t.consult(ctx, func(p *pass) error { return p.gather(files, found) }); err != nil {
		return nil, nil, err
	}
	for _, f := range files {
		v, ok := found[f]
		if v != nil {
			adds = append(adds, change.Change{Path: f.path, New: v})
		} else if ok {
			old, err := t.Recorded(f.path)
			if err != nil {
				return nil, nil, err
			}
			stale = append(stale, change.Change{Path: f.path, Old: old})
		}
	}
	return adds, stale, nil
}
