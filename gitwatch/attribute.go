package gitwatch

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hypervigilant/internal/change"
	"hypervigilant/internal/diff"
	"hypervigilant/internal/git"
)

// readWithin is the longest that polling and batching can leave a save unread.
const readWithin = 10 * time.Minute

// Folder is how a watched folder differs from its snapshot.
type Folder struct {
	// Changes must hold everything that differs if Rewrote is true. What is left out will look like the person's next time.
	Changes []change.Change
	// Recorded returns the snapshot's version of a path, or nil.
	Recorded func(path string) (*change.Version, error)
	Filter   Filter
	// More says that the batch was full, so that Attribute will be called again for the rest.
	More bool
}

// Attribution says who changed what. Its parts are to be sent in the order of its fields.
type Attribution struct {
	Summary string // of what git changed; "" if nothing, or only by our own moves of a worktree
	// Replaced holds edits that the person committed or stashed, and that git then took out of the folder.
	// It has more than one batch if that happened to a file more than once.
	Replaced [][]change.Change
	Own      []change.Change // the person's edits that are still there
	Cursor   string          // for the next call
}

// Attribute tells the changes that git has made since cursor from the person's own. When in doubt, a change is the person's.
func (r *Repo) Attribute(ctx context.Context, cursor string, folder Folder) (a Attribution, err error) {
	a = Attribution{Own: folder.Changes, Cursor: cursor}
	if !r.Moved(cursor) {
		return a, nil
	}
	if a.Cursor, err = r.Cursor(ctx); err != nil || cursor == "" {
		return a, err
	}
	at := parseCursor(cursor)
	m, err := r.since(ctx, at)
	if err != nil || len(m.steps) == 0 && !m.rewroteFiles() {
		return a, err
	}
	h, err := r.history(ctx, m)
	if err != nil {
		return a, unlessMissing(err)
	}
	if !m.rewroteFiles() {
		// A later checkout could take an unread edit away, and only the commit would then show whose it was.
		if time.Since(m.steps[len(m.steps)-1].time) < readWithin && h.hasUnread(folder) {
			a.Cursor = cursor
		}
		return a, nil
	}
	if err := a.divide(ctx, h, folder); err != nil {
		return a, err
	}
	if at.repeat {
		a.Replaced = nil
	}
	if folder.More {
		at.repeat = true
		a.Cursor = at.String()
	}
	return a, nil
}

// divide follows each file that has changed, or that the person has committed or stashed, through the history.
func (a *Attribution) divide(ctx context.Context, h *history, folder Folder) error {
	files := change.Halves(folder.Changes)
	for path, events := range h.events {
		if _, changed := files[path]; changed || !slices.ContainsFunc(events, event.byPerson) {
			continue
		}
		recorded, err := folder.Recorded(path)
		if err != nil {
			return err
		}
		files[path] = change.Change{Path: path, Old: recorded, New: recorded}
	}
	var byGit []string
	a.Own = nil
	for _, path := range slices.Sorted(maps.Keys(files)) {
		f, err := h.follow(ctx, files[path], folder.Filter)
		if err != nil {
			return err
		}
		for i, c := range f.replaced {
			if i == len(a.Replaced) {
				a.Replaced = append(a.Replaced, nil)
			}
			a.Replaced[i] = append(a.Replaced[i], c)
		}
		if f.own != nil {
			a.Own = append(a.Own, *f.own)
		}
		if f.byGit {
			byGit = append(byGit, path)
		}
	}
	a.Own = diff.FindRenames(a.Own)
	for i, batch := range a.Replaced {
		a.Replaced[i] = diff.FindRenames(batch)
	}
	if len(byGit) > 0 && len(h.subjects) > 0 {
		a.Summary = fmt.Sprintf("Git itself changed files (%s), so there is no diff: %s", lastFew(h.subjects), Summarize(byGit))
	}
	return nil
}

// hasUnread reports a committed file whose last save is neither in the snapshot nor among the changes.
func (h *history) hasUnread(folder Folder) bool {
	read := change.Halves(folder.Changes)
	for path, events := range h.events {
		_, isRead := read[path]
		if selected, _ := folder.Filter.Selects(path); isRead || !selected {
			continue
		}
		recorded, err := folder.Recorded(path)
		if err != nil || h.repo.holds(events[len(events)-1].to, recorded) {
			continue
		}
		// The commit may have taken only part of the file.
		file := filepath.Join(h.repo.Root(), path)
		info, err := os.Lstat(file)
		if err != nil || recorded == nil || info.Size() != recorded.Size {
			return true
		}
		if text, _ := os.ReadFile(file); !change.Same(recorded, change.NewVersion(text)) {
			return true
		}
	}
	return false
}

// Brought reports whether one of our own moves of a worktree since cursor gave a file this version.
func (r *Repo) Brought(ctx context.Context, cursor, path string, v *change.Version) (bool, error) {
	if cursor == "" || !r.Moved(cursor) {
		return false, nil
	}
	steps, err := r.stepsSince(ctx, parseCursor(cursor))
	for _, s := range steps {
		if !strings.HasPrefix(s.subject, git.ReflogAction) || !s.movesFiles() {
			continue
		}
		// What cannot be read explains nothing.
		if h, err := r.history(ctx, moves{steps: []step{s}}); err == nil && h.wrote(path, v) {
			return true, nil
		}
	}
	return false, err
}
