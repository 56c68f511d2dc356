package gitwatch

import (
	"context"
	"fmt"
	"slices"
	"strings"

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
	steps, _, err := r.stepsSince(ctx, parseCursor(cursor))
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
	steps, _, err := r.stepsSince(ctx, parseCursor(cursor))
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
