package gitwatch

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"hypervigilant/internal/change"
	"hypervigilant/internal/git"
)

// history is what happened to the project's files over some steps of HEAD.
type history struct {
	repo      *Repo
	head      *treeFS
	moved     map[string]bool // paths that git rewrote
	committed map[string]node // what the person last committed to a path
	reset     time.Time       // the last reset or stash, which rewrites files though HEAD stays
	subjects  []string
}

func (r *Repo) history(ctx context.Context, steps []step) (*history, error) {
	h := &history{repo: r, moved: map[string]bool{}, committed: map[string]node{}}
	for _, s := range steps {
		// What has been pruned, or cut off by a shallow fetch, explains nothing.
		if err := h.add(ctx, s); err != nil && !errors.Is(err, ErrMissing) {
			return nil, err
		}
	}
	head, err := r.Info(ctx, steps[len(steps)-1].to)
	if err != nil {
		return nil, err
	}
	h.head, err = r.treeFS(ctx, head)
	return h, err
}

func (h *history) add(ctx context.Context, s step) error {
	to, err := h.repo.Info(ctx, s.to)
	if err != nil {
		return err
	}
	if s.byPerson() {
		edits, err := h.repo.ownEdits(ctx, to)
		if err != nil {
			return err
		}
		for _, e := range edits {
			h.committed[e.path] = e.to
		}
	}
	if !s.movesFiles() {
		return nil
	}
	if !strings.HasPrefix(s.subject, git.ReflogAction) {
		h.subjects = append(h.subjects, s.subject)
	}
	if strings.HasPrefix(s.subject, "reset:") {
		h.reset = s.time
	}
	from, err := h.repo.Info(ctx, s.from)
	if err != nil {
		return err
	}
	edits, err := h.repo.edits(ctx, from, to)
	for _, e := range edits {
		h.moved[e.path] = true
	}
	return err
}

// explains reports whether git alone accounts for c.
func (h *history) explains(c change.Change) bool {
	if c.OldPath != "" {
		return h.wrote(c.OldPath, c.Old, nil) && h.wrote(c.Path, nil, c.New)
	}
	return h.wrote(c.Path, c.Old, c.New)
}

func (h *history) wrote(path string, before, after *change.Version) bool {
	if committed, ok := h.committed[path]; ok && !h.repo.holds(committed, before) {
		return false // the person committed work that has not been delivered
	}
	atHead, err := h.head.find(path)
	if err != nil || !h.moved[path] && !h.wasReset(path) {
		return false
	}
	return h.repo.holds(atHead, after)
}

// wasReset reports a file that has not been saved since the last reset.
func (h *history) wasReset(path string) bool {
	info, err := os.Lstat(filepath.Join(h.repo.Root(), path))
	return err == nil && info.ModTime().Before(h.reset.Add(time.Second))
}

// holds reports whether checking n out gives v, allowing for line endings and LFS.
func (r *Repo) holds(n node, v *change.Version) bool {
	if v == nil {
		return !n.isBlob()
	}
	stored, err := readVersion(r.objects, n, v.Size+maxPointerSize)
	switch {
	case err != nil || stored == nil:
		return false
	case stored.Hash == v.Hash:
		return true
	case stored.Binary:
		pointer, _ := r.objects.read(n.id, maxPointerSize)
		size, isPointer := lfsSize(pointer.data)
		return isPointer && size == v.Size
	}
	return !v.Binary && bytes.Equal(stored.Text, bytes.ReplaceAll(v.Text, []byte("\r\n"), []byte("\n")))
}
