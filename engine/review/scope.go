package review

import (
	"bytes"
	"io/fs"
	"path/filepath"
	"slices"

	"hypervigilant/internal/config"
	"hypervigilant/internal/selection"
)

// A scope says which files a review is about. Those are the ones that the configuration in force selects and, when
// the range changes the configuration, the ones that either version does: a change must not hide itself.
//
// Only `include` is widened so. What the configuration in force excludes, or holds for a secret, is never sent.
type scope struct {
	cfg           *config.Config
	name          string // of its file, at the end of the range
	inForce       *selection.Selection
	before, after *selection.Selection // nil unless the range changes the configuration, and that version can be read
	unreadable    error                // why the version before the range cannot be read
}

func newScope(inForce *selection.Selection, cfg *config.Config, root string, base, end fs.FS) scope {
	s := scope{cfg: cfg, inForce: inForce}
	names := []string{config.FileName, config.LegacyFileName}
	if own, err := filepath.Rel(root, cfg.File); err == nil && filepath.IsLocal(own) {
		names = slices.Insert(names, 0, filepath.ToSlash(own))
	}
	oldName, oldText := firstOf(base, names)
	newName, newText := firstOf(end, names)
	if s.name = newName; !bytes.Equal(oldText, newText) {
		s.before, s.unreadable = selectionOf(inForce, oldName, oldText)
		s.after, _ = selectionOf(inForce, newName, newText) // an invalid one has never been in force
	}
	return s
}

func firstOf(files fs.FS, names []string) (name string, text []byte) {
	for _, name := range names {
		if text, err := fs.ReadFile(files, name); err == nil {
			return name, text
		}
	}
	return "", nil
}

// selectionOf is nil for a version that is absent or invalid.
func selectionOf(inForce *selection.Selection, name string, text []byte) (*selection.Selection, error) {
	if name == "" {
		return nil, nil
	}
	include, exclude, err := config.Globs(name, text)
	if err != nil {
		return nil, err
	}
	return inForce.With(selection.Globs{Include: include.Patterns(), Exclude: exclude.Patterns()})
}

func (s scope) selects(path string) (ok bool, reason string) {
	for _, version := range []*selection.Selection{s.inForce, s.before, s.after} {
		if asksFor(version, path) && !s.cfg.Exclude.Match(path) {
			return version.Selects(path)
		}
	}
	return false, ""
}

// hides reports a file that the range itself takes out of review, with an exclusion that is in force.
func (s scope) hides(path string) bool {
	return asksFor(s.before, path) && !asksFor(s.after, path) && s.cfg.Exclude.Match(path) && !s.inForce.IsSecret(path)
}

// mayHide reports an unselected file that the base, whose configuration cannot be read, may have asked for.
func (s scope) mayHide(path string) bool {
	return s.unreadable != nil && path != s.name && !s.inForce.IsSecret(path)
}

// whyNot words why a file is not selected.
func (s scope) whyNot(path string) string {
	switch {
	case s.cfg.Exclude.Match(path):
		return "matches exclude"
	case !s.cfg.Include.Match(path):
		return "does not match include"
	}
	return "a temporary file or a tool's own"
}

func asksFor(version *selection.Selection, path string) bool {
	if version == nil {
		return false
	}
	ok, withheld := version.Selects(path)
	return ok || withheld != ""
}

// neverExcluded drops the paths that the base excludes: a range that lifts an exclusion must not give their names away.
func (s scope) neverExcluded(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return s.before != nil && s.before.Excludes(path) })
}
