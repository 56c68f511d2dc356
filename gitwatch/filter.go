package gitwatch

import (
	"maps"
	"slices"

	"hypervigilant/internal/change"
	"hypervigilant/internal/diff"
	"hypervigilant/internal/selection"
)

// Filter chooses the files of a Diff.
type Filter struct {
	// Selects judges a path. A reason marks a file that is withheld, and is shown.
	Selects func(path string) (ok bool, reason string)
	// Secret names secret files, selected or not. A reason from Selects marks one too. It may be nil.
	Secret      func(path string) bool
	MaxFileSize int64
}

// NewFilter chooses the files that a project watches.
func NewFilter(watched *selection.Selection, maxFileSize int64) Filter {
	return Filter{Selects: watched.Selects, Secret: watched.IsSecret, MaxFileSize: maxFileSize}
}

// choose returns the edits to read. Secret files are among them, but only to
// recognise them under another name. Those come first, so that no limit leaves one out.
func (d *Diff) choose(edits []edit, filter Filter) (chosen []edit, secret map[string]bool) {
	var secrets []edit
	secret = map[string]bool{}
	for _, e := range edits {
		ok, reason := filter.Selects(e.path)
		if reason != "" {
			d.skip(e.path, reason)
		}
		if ok {
			chosen = append(chosen, e)
		} else if reason != "" || filter.Secret != nil && filter.Secret(e.path) {
			secrets, secret[e.path] = append(secrets, e), true
		}
	}
	return append(secrets, chosen...), secret
}

func (d *Diff) skip(path, reason string) {
	d.Skipped = append(d.Skipped, change.Skip{Path: path, Reason: reason})
}

// dropSecrets drops the secret files, with whatever they were renamed from or to.
func (d *Diff) dropSecrets(secret map[string]bool) {
	if len(secret) == 0 {
		return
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
			d.Skipped = append(d.Skipped, change.Skip{Path: c.Path, Reason: "renamed from a secret file", WasSecret: true})
		case to && !from:
			d.skip(c.From(), "renamed to a secret file")
		default:
			continue
		}
		dropped[c.From()], dropped[c.Path] = true, true
	}
	d.Changes = slices.DeleteFunc(d.Changes, func(c change.Change) bool { return dropped[c.Path] })
}
