package gitwatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"hypervigilant/internal/change"
	"hypervigilant/internal/diff"
)

// manyFiles is where a git process that inflates blobs beside us repays its start.
const manyFiles = 300

// load fills d with the content of the edits that filter selects.
func (r *Repo) load(ctx context.Context, d *Diff, edits []edit, filter Filter) error {
	d.Total = len(edits)
	edits, secret, err := d.choose(ctx, edits, filter)
	if err != nil {
		return err
	}
	var blobs reader = r.objects
	if len(edits) >= manyFiles {
		stream := &catFile{ctx: ctx, dir: r.Top, ahead: blobsOf(edits)}
		defer stream.close()
		blobs = stream
	}
	var held int
	for _, e := range edits {
		c, err := readChange(blobs, e, filter.MaxFileSize)
		var reason string
		switch {
		case errors.Is(err, errTooLarge):
			reason = errTooLarge.Error()
		case err != nil:
			return fmt.Errorf("reading %s: %w", e.path, err)
		case c.Old == nil && c.New == nil:
			reason = "a symbolic link"
		case held+c.TextSize() > change.MaxBatchText:
			reason, d.Truncated = fmt.Sprintf("past the %d MiB of text that one batch holds", change.MaxBatchText>>20), true
		default:
			held += c.TextSize()
			d.Changes = append(d.Changes, c)
		}
		if reason != "" && !secret[e.path] {
			d.skip(e.path, reason)
		}
	}
	renamed := d.dropSecrets(secret)
	d.pairRenames()
	return filter.remember(renamed)
}

func (d *Diff) pairRenames() {
	unpaired := len(d.Changes)
	d.Changes = diff.FindRenames(d.Changes)
	d.Total -= unpaired - len(d.Changes)
	slices.SortFunc(d.Changes, func(a, b change.Change) int { return cmp.Compare(a.Path, b.Path) })
}
