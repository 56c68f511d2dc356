package gitwatch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/zeebo/xxh3"

	"hypervigilant/internal/change"
	"hypervigilant/internal/diff"
)

// Filter chooses the files of a Diff.
type Filter struct {
	// Selects judges a path. A reason marks a file that is withheld, and is shown.
	Selects func(path string) (ok bool, reason string)
	// Secret names secret files, selected or not. Without it, any reason marks one.
	Secret      func(path string) bool
	MaxFileSize int64
}

var errTooLarge = errors.New("larger than max_file_size_bytes")

// load fills d with the content of the edits that filter selects.
func (r *Repo) load(ctx context.Context, d *Diff, edits []edit, filter Filter) error {
	d.Total = len(edits)
	secret := map[string]bool{}
	var held int
	for _, e := range edits {
		if err := ctx.Err(); err != nil {
			return err
		}
		ok, reason := filter.Selects(e.path)
		if reason != "" {
			d.skip(e.path, reason)
		}
		if !ok {
			// A secret that came or went is read only to recognise it under another name.
			isSecret := reason != "" || filter.Secret != nil && filter.Secret(e.path)
			if !isSecret || e.from != (node{}) && e.to != (node{}) {
				continue
			}
			secret[e.path] = true
		}
		c, err := r.change(e, filter.MaxFileSize)
		switch size := textSize(c); {
		case err != nil && !errors.Is(err, errTooLarge):
			return fmt.Errorf("reading %s: %w", e.path, err)
		case !ok && (err != nil || c.Old == c.New):
		case err != nil:
			d.skip(e.path, err.Error())
		case c.Old == c.New:
			d.skip(e.path, "a symbolic link")
		case ok && held+size > change.MaxBatchText:
			d.Truncated = true
			d.skip(e.path, fmt.Sprintf("past the %d MiB of text that one batch holds", change.MaxBatchText>>20))
		default:
			held += size
			d.Changes = append(d.Changes, c)
		}
	}
	d.pairRenames(secret)
	return nil
}

func (d *Diff) skip(path, reason string) {
	d.Skipped = append(d.Skipped, change.Skip{Path: path, Reason: reason})
}

// pairRenames also drops the secret files, with whatever they were renamed from or to.
func (d *Diff) pairRenames(secret map[string]bool) {
	unpaired := len(d.Changes)
	d.Changes = diff.FindRenames(d.Changes)
	d.Total -= unpaired - len(d.Changes)
	d.Changes = slices.DeleteFunc(d.Changes, func(c change.Change) bool {
		switch from, to := secret[c.From()], secret[c.Path]; {
		case from && !to:
			d.skip(c.Path, "renamed from a secret file")
		case to && !from:
			d.skip(c.From(), "renamed to a secret file")
		}
		return secret[c.From()] || secret[c.Path]
	})
	slices.SortFunc(d.Changes, func(a, b change.Change) int { return cmp.Compare(a.Path, b.Path) })
}

func textSize(c change.Change) (size int) {
	for _, v := range []*change.Version{c.Old, c.New} {
		if v != nil {
			size += len(v.Text)
		}
	}
	return size
}

func (r *Repo) change(e edit, limit int64) (c change.Change, err error) {
	c.Path = e.path
	if c.New, err = r.version(e.to, limit); err == nil {
		c.Old, err = r.version(e.from, limit)
	}
	return c, err
}

// version reads a file. Nothing, a folder and a link have no version.
func (r *Repo) version(n node, limit int64) (*change.Version, error) {
	switch n.mode {
	case filemode.Empty, filemode.Dir, filemode.Symlink:
		return nil, nil
	case filemode.Submodule:
		v := change.NewVersion([]byte("Subproject commit " + n.id + "\n"))
		v.Mode = uint32(n.mode)
		return v, nil
	default:
	}
	blob, err := r.objects.read(n.id, limit)
	if err != nil {
		return nil, err
	}
	if blob.size > limit {
		return nil, errTooLarge
	}
	v := change.NewVersion(blob.data)
	if size, ok := lfsSize(blob.data); ok {
		v = &change.Version{Hash: xxh3.Hash128(blob.data), Size: size, Binary: true}
	}
	if n.mode == filemode.Executable {
		v.Mode = uint32(n.mode)
	}
	return v, nil
}

// lfsSize reads the real size out of a Git LFS pointer.
func lfsSize(data []byte) (int64, bool) {
	if len(data) >= 1024 || !bytes.HasPrefix(data, []byte("version https://git-lfs.github.com/spec/v1\n")) {
		return 0, false
	}
	_, digits, _ := bytes.Cut(data, []byte("\nsize "))
	size, err := strconv.ParseInt(string(bytes.TrimSpace(digits)), 10, 64)
	return size, err == nil
}
