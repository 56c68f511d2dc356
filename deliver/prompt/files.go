package prompt

import (
	"iter"
	"slices"
	"strings"

	"hypervigilant/internal/change"
	"hypervigilant/internal/diff"
	"hypervigilant/internal/excerpt"
	"hypervigilant/internal/store"
)

// files is a job's changes, by how the message gives them.
type files struct {
	shown     []shown
	seen      []listed // the conversation has had them already
	shortened []listed // by rule
	unfitted  []listed
	room      int // what is left of the budget
}

type shown struct {
	change.Change
	excerpt *excerpt.Excerpt
	patch   diff.File
	known   []excerpt.Passage // that the conversation has seen whole, once it has the patch
	// isFamiliar says that an earlier message showed a change to the same functions.
	isFamiliar bool
}

// Size is the bytes of a message's budget that a change needs, and those that it takes with all its context.
func (w *Writer) Size(c change.Change) (tight, wide int) {
	if w.Shortened(c) != "" {
		return 0, 0
	}
	x := excerpt.Of(c, w.Secrets.Mask)
	widened, _ := x.Wide(sighting{}.knows)
	return len(x.Tight().Text), len(widened.Text)
}

// Split turns a change into steps whose patches hold about size bytes each.
func (w *Writer) Split(c change.Change, size int) iter.Seq[change.Change] {
	return excerpt.Split(c, size, w.Secrets.Mask)
}

// arrange gives the budget to the changes themselves first, and to their context after that. It records in seen what is shown.
func (w *Writer) arrange(t Input, seen sightings) *files {
	f := &files{room: t.Budget}
	for _, c := range t.Job.Changes {
		if why := w.Shortened(c); why != "" {
			f.shortened = append(f.shortened, count(c, why))
		} else if t.Job.Trigger == store.Commit && seen.of(c.Path).covers(c) {
			f.seen = append(f.seen, count(c, ""))
			seen.put(c.Path, seen.of(c.Path).committed())
		} else {
			f.fit(c, excerpt.Of(c, w.Secrets.Mask))
		}
	}
	for i := range f.shown {
		s := &f.shown[i]
		before := seen.of(s.From()).before(s.Change)
		s.isFamiliar = true
		wide, known := s.excerpt.Wide(func(p excerpt.Passage) bool {
			s.isFamiliar = s.isFamiliar && slices.Contains(before.Passages, p)
			return before.knows(p)
		})
		if len(wide.Text)-len(s.patch.Text) <= f.room {
			f.room -= len(wide.Text) - len(s.patch.Text)
			s.patch, s.known = wide, known
		}
		if s.patch.Complete {
			t.Files.Shown(s.Change)
		}
		after := before.after(s)
		if t.Job.Trigger == store.Commit {
			after = after.committed()
		}
		delete(seen, s.From())
		seen.put(s.Path, after)
	}
	return f
}

func (f *files) fit(c change.Change, x *excerpt.Excerpt) {
	if patch := x.Tight(); len(patch.Text) <= f.room {
		f.shown, f.room = append(f.shown, shown{Change: c, excerpt: x, patch: patch}), f.room-len(patch.Text)
	} else {
		f.unfitted = append(f.unfitted, listed{Change: c, added: patch.Added, removed: patch.Removed})
	}
}

// count compares the texts without masking them, since only numbers come of it.
func count(c change.Change, why string) listed {
	l := listed{Change: c, why: why}
	for _, e := range diff.Compare(c, nil).Edits {
		l.added, l.removed = l.added+e.ReplEnd-e.ReplStart, l.removed+e.End-e.Start
	}
	return l
}

func (f *files) patches() string {
	var all strings.Builder
	for _, s := range f.shown {
		all.WriteString(s.patch.Text)
	}
	return all.String()
}

func (f *files) unfittedPaths() (paths []string) {
	for _, file := range f.unfitted {
		paths = append(paths, file.Path)
	}
	return paths
}
