package finding

import (
	"errors"
	"io/fs"
	"slices"
	"sync"

	"hypervigilant/internal/change"
	"hypervigilant/internal/store"
)

// Relocate is Follow for a review, whose changes need not start where the last one ended: the
// range of a pull request starts at its base each time. Files is the tree at the end of the range.
// A deletion closes nothing here, because the next push may take it back.
func (tr *Tracker) Relocate(files fs.FS, changes []change.Change) error {
	if err := tr.Follow(slices.DeleteFunc(slices.Clone(changes), func(c change.Change) bool { return c.New == nil })); err != nil {
		return err
	}
	arrivals := sync.OnceValue(func() []*page { return tr.arrivals(changes) })
	return tr.update(func(all []store.Finding) ([]store.Finding, error) {
		return moveEach(all, func(f *store.Finding) {
			if raw, err := readFile(files, f.Path); err == nil {
				tr.page(f.Path, raw).seek(f)
			} else if errors.Is(err, fs.ErrNotExist) {
				seekAmong(arrivals(), f)
			}
		}), nil
	})
}

// arrivals are the files whose path is new.
func (tr *Tracker) arrivals(changes []change.Change) (pages []*page) {
	for _, c := range changes {
		if e := c.Event(); e == change.Add || e == change.Rename {
			pages = append(pages, tr.page(c.Path, c.New.Text))
		}
	}
	return pages
}

// seekAmong finds a file that moved between two reviews, which no rename in the range shows.
func seekAmong(pages []*page, f *store.Finding) {
	var best *page
	for _, p := range pages {
		if p.version == f.Version || best == nil && p.count(f.Anchor) == 1 {
			best = p
		}
	}
	if best != nil {
		f.Path = best.path
		best.seek(f)
	}
}
