package gitwatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"hypervigilant/internal/change"
	"hypervigilant/internal/diff"
	"hypervigilant/internal/git"
)

// manyFiles is the number of files from which it is quicker to have a git process unpack them in parallel with us.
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
		stream := &catFile{ctx: ctx, dir: r.Top, env: r.objects.program.env, ahead: blobsOf(edits)}
		defer stream.close()
		blobs = stream
	}
	var held int
	for _, e := range edits {
		c, err := readChange(blobs, e, filter.MaxFileSize)
		var reason string
		switch tooLarge := errors.Is(err, errTooLarge); {
		case tooLarge && filter.MaxFileSize < change.MaxBatchText:
			reason = errTooLarge.Error()
		case tooLarge && (secret[e.path] || r.isBinary(ctx, e.from) && r.isBinary(ctx, e.to)):
			reason = "a binary file"
		case tooLarge || err == nil && held+c.TextSize() > change.MaxBatchText:
			reason, d.Truncated = fmt.Sprintf("past the %d MiB of text that one batch holds", change.MaxBatchText>>20), true
		case err != nil:
			return fmt.Errorf("reading %s: %w", e.path, err)
		case c.Old == nil && c.New == nil:
			reason = "a symbolic link"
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

// isBinary reads only the start of a file. What is no file holds no text, and one that cannot be read may.
func (r *Repo) isBinary(ctx context.Context, n node) bool {
	if !n.isBlob() {
		return true
	}
	cmd := git.Command(ctx, r.Top, "cat-file", "blob", n.id)
	cmd.Env = append(cmd.Env, r.objects.program.env...)
	out, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil {
		return false
	}
	start, _ := io.ReadAll(io.LimitReader(out, change.SniffBytes))
	_ = out.Close()
	_ = cmd.Wait() // it fails on the closed pipe
	return change.IsBinary(start)
}

func (d *Diff) pairRenames() {
	unpaired := len(d.Changes)
	d.Changes = diff.FindRenames(d.Changes)
	d.Total -= unpaired - len(d.Changes)
	slices.SortFunc(d.Changes, func(a, b change.Change) int { return cmp.Compare(a.Path, b.Path) })
}
