package gitwatch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hypervigilant/internal/change"
	"hypervigilant/internal/git"
)

// Sort separates the changes that git made since cursor from the person's own, and
// sums the former up, unless they come from our own moves of a worktree.
// When in doubt, a change is the person's. Changes must hold
// everything that differs, or what is left over will look like the person's next time.
func (r *Repo) Sort(ctx context.Context, cursor string, changes []change.Change) (own, byGit []change.Change, summary, next string, err error) {
	if !r.Moved(cursor) {
		return changes, nil, "", cursor, nil
	}
	if next, err = r.Cursor(ctx); err != nil || cursor == "" || len(changes) == 0 {
		return changes, nil, "", next, err
	}
	steps, err := r.stepsSince(ctx, cursor)
	if err != nil || !slices.ContainsFunc(steps, step.movesFiles) {
		return changes, nil, "", next, err
	}
	h, err := r.history(ctx, steps)
	if err != nil {
		return changes, nil, "", next, err
	}
	var paths []string
	for _, c := range changes {
		if h.explains(c) {
			byGit, paths = append(byGit, c), append(paths, c.Path)
		} else {
			own = append(own, c)
		}
	}
	if len(byGit) > 0 && len(h.subjects) > 0 {
		summary = fmt.Sprintf("Git itself changed files (%s), so there is no diff: %s", h.moves(), Summarize(paths))
	}
	return own, byGit, summary, next, nil
}

// Brought reports whether one of our own moves of a worktree since cursor gave a file this version.
func (r *Repo) Brought(ctx context.Context, cursor, path string, v *change.Version) (bool, error) {
	if cursor == "" || !r.Moved(cursor) {
		return false, nil
	}
	steps, err := r.stepsSince(ctx, cursor)
	for _, s := range steps {
		if !strings.HasPrefix(s.subject, git.ReflogAction) || !s.movesFiles() {
			continue
		}
		// What cannot be read explains nothing.
		if h, err := r.history(ctx, []step{s}); err == nil && h.wrote(path, nil, v) {
			return true, nil
		}
	}
	return false, err
}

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
	h.head, err = r.treeFS(head)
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
	edits, err := h.repo.edits(from, to)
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
	const pointerSize = 1024
	stored, err := readVersion(r.objects, n, v.Size+pointerSize)
	switch {
	case err != nil || stored == nil:
		return false
	case stored.Hash == v.Hash:
		return true
	case stored.Binary:
		pointer, _ := r.objects.read(n.id, pointerSize)
		size, isPointer := lfsSize(pointer.data)
		return isPointer && size == v.Size
	}
	return !v.Binary && bytes.Equal(stored.Text, bytes.ReplaceAll(v.Text, []byte("\r\n"), []byte("\n")))
}

func (h *history) moves() string {
	const shown = 3
	if earlier := len(h.subjects) - shown; earlier > 0 {
		return "..., " + quoted(h.subjects[earlier:])
	}
	return quoted(h.subjects)
}

// Summarize gives the first few of a list, and counts the rest.
func Summarize(items []string) string {
	const shown = 10
	if len(items) > shown {
		return fmt.Sprintf("%s and %d more.", quoted(items[:shown]), len(items)-shown)
	}
	return quoted(items) + "."
}

func quoted(items []string) string {
	quotes := make([]string, len(items))
	for i, item := range items {
		quotes[i] = fmt.Sprintf("%.200q", item)
	}
	return strings.Join(quotes, ", ")
}
