package gitwatch

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"hypervigilant/internal/change"
	"hypervigilant/internal/diff"
	"hypervigilant/internal/selection"
)

// Filter chooses the files of a Diff. Outside tests, NewFilter makes it.
type Filter struct {
	// Selects judges a path by its name. A reason marks a file that is withheld, and is shown.
	Selects     func(path string) (ok bool, reason string)
	MaxFileSize int64

	access *selection.Access
}

// NewFilter chooses the files that a project watches and that are not closed.
func NewFilter(access *selection.Access, maxFileSize int64) Filter {
	return Filter{Selects: access.Selects, MaxFileSize: maxFileSize, access: access}
}

// reasons says why each edited file is closed, given the history up to d's commit, or up to HEAD for the index.
func (f Filter) reasons(ctx context.Context, d *Diff, edits []edit) ([]selection.Reason, error) {
	if f.access == nil {
		return make([]selection.Reason, len(edits)), nil
	}
	if slices.Equal(d.Parents, []string{d.Base}) && !slices.ContainsFunc(edits, func(e edit) bool { return !e.to.isBlob() }) {
		if err := f.access.SkipCommit(d.Hash, d.Base); err != nil {
			return nil, err
		}
	}
	if err := f.access.ReadHistory(ctx, cmp.Or(d.Hash, "HEAD")); err != nil {
		return nil, err
	}
	paths := make([]string, len(edits))
	for i, e := range edits {
		paths[i] = e.path
	}
	return f.access.CheckCommitted(ctx, paths)
}

// choose returns the edits to read. Secret files are among them, but only to
// recognise them under another name. Those come first, so that no limit leaves one out.
func (d *Diff) choose(ctx context.Context, edits []edit, filter Filter) (chosen []edit, secret map[string]bool, err error) {
	reasons, err := filter.reasons(ctx, d, edits)
	if err != nil {
		return nil, nil, err
	}
	var secrets, others []edit
	secret = map[string]bool{}
	for i, e := range edits {
		selected, why := filter.Selects(e.path)
		if selected {
			why = string(reasons[i])
		}
		switch {
		case reasons[i].IsSecret():
			secrets, secret[e.path] = append(secrets, e), true
		case selected && why == "":
			chosen = append(chosen, e)
		default:
			others = append(others, e)
		}
		if why != "" {
			d.skip(e.path, why)
		} else if !selected {
			d.Unselected = append(d.Unselected, e.path)
		}
	}
	return append(secrets, chosen...), secret, filter.remember(movedAmong(others, secrets))
}

// movedAmong finds deleted secrets among the files that are not selected. No diff shows those, but tools can read them.
func movedAmong(others, secrets []edit) (paths []string) {
	deleted := map[node]bool{}
	for _, e := range secrets {
		if !e.to.isBlob() {
			deleted[e.from] = true
		}
	}
	for _, e := range others {
		if e.to.isBlob() && deleted[e.to] {
			paths = append(paths, e.path)
		}
	}
	return paths
}

func (f Filter) remember(renamed []string) error {
	if len(renamed) == 0 {
		return nil
	}
	return f.access.RememberSecrets(renamed...)
}

func (d *Diff) skip(path, reason string) {
	d.Skipped = append(d.Skipped, change.Skip{Path: path, Reason: reason})
}

// dropSecrets drops the secret files, with whatever they were renamed from or to. It returns their new names.
func (d *Diff) dropSecrets(secret map[string]bool) (renamed []string) {
	if len(secret) == 0 {
		return nil
	}
	// A file may have been moved over another, so an edit counts as a deletion and an addition.
	var halves []change.Change
	for _, c := range d.Changes {
		if c.Old != nil {
			halves = append(halves, change.Change{Path: c.Path, Old: c.Old})
		}
		if c.New != nil {
			halves = append(halves, change.Change{Path: c.Path, New: c.New})
		}
	}
	dropped := maps.Clone(secret)
	for _, c := range diff.FindRenames(halves) {
		switch from, to := secret[c.From()], secret[c.Path]; {
		case from && !to:
			d.skip(c.Path, string(selection.RenamedSecret))
			renamed = append(renamed, c.Path)
		case to && !from:
			d.skip(c.From(), "renamed to a secret file")
		default:
			continue
		}
		dropped[c.From()], dropped[c.Path] = true, true
	}
	d.Changes = slices.DeleteFunc(d.Changes, func(c change.Change) bool { return dropped[c.Path] })
	return renamed
}
