package finding

import (
	"errors"
	"io/fs"

	"hypervigilant/internal/change"
	"hypervigilant/internal/store"
)

// Relocate is Follow for a review, whose changes need not start where the last one ended: the
// range of a pull request starts at its base each time. Files is the tree at the end of the range.
func (b *Book) Relocate(files fs.FS, changes []change.Change) error {
	if err := b.Follow(changes); err != nil {
		return err
	}
	return b.update(func(all []store.Finding) ([]store.Finding, error) {
		var failed error
		moved := moveEach(all, func(f *store.Finding) {
			raw, err := readFile(files, f.Path)
			switch {
			case errors.Is(err, fs.ErrNotExist):
				b.seekInNewFiles(f, changes)
			case err != nil:
				failed = err
			default:
				b.page(f.Path, raw).seek(f)
			}
		})
		return moved, failed
	})
}

// seekInNewFiles finds a file that moved between two reviews, which no rename in the range shows.
func (b *Book) seekInNewFiles(f *store.Finding, changes []change.Change) {
	var best *page
	var path string
	for _, c := range changes {
		if e := c.Event(); e != change.Add && e != change.Rename {
			continue
		}
		if p := b.page(c.Path, c.New.Text); p.version == f.Version || best == nil && p.holdsOnce(f.Anchor) {
			best, path = p, c.Path
		}
	}
	if best != nil {
		f.Path = path
		best.seek(f)
	}
}
