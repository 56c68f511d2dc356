package guard

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"

	"hypervigilant/internal/drive"
	"hypervigilant/internal/selection"
)

var (
	errOutside  = errors.New("is not inside the project; give a path relative to the project root")
	errIsFolder = errors.New("is a folder; list it with LS")
	errNotDir   = errors.New("leads through a file or a link, and no link is followed; find the real path with Glob")
)

// view is what the agent may read of the folder, or of a commit's tree.
type view struct {
	guard  *Guard
	tree   treeFolder // unused when it has no files
	waived sync.Map   // the paths of the excluded files that the person has allowed
}

// newView takes a commit's tree, or nil for the folder.
func newView(g *Guard, tree fs.FS) *view {
	return &view{guard: g, tree: treeFolder{mu: new(sync.Mutex), files: tree, path: "."}}
}

func (v *view) openRoot() (folder, error) {
	if v.tree.files != nil {
		return v.tree, nil
	}
	return openRoot(v.guard.opts.Root)
}

// locate applies every rule for reading to a path from the model.
func (v *view) locate(ctx context.Context, given string) (*location, error) {
	at, err := v.find(given)
	if at == nil {
		return nil, err
	}
	// The rules come first, so that no other error tells what a closed folder holds.
	if closed := v.check(ctx, at); closed != nil {
		err = about(given, closed)
	}
	if err != nil {
		at.dir.close()
		return nil, err
	}
	return at, nil
}

// find goes as far along a path as it can, and applies no rule. The caller closes the location, which may come with an error.
func (v *view) find(given string) (*location, error) {
	relative, err := v.guard.relative(given)
	if err != nil {
		return nil, about(given, err)
	}
	at := &location{path: "."}
	if at.dir, err = v.openRoot(); err != nil {
		return nil, about("the project", err)
	}
	if err = at.descend(relative); err != nil {
		return at, about(given, err)
	}
	return at, nil
}

func (v *view) check(ctx context.Context, at *location) error {
	name := at.path
	if at.isFolder {
		name += "/"
	}
	reasons, err := v.guard.access.Check(ctx, []string{name})
	return refuse(v.waive(name, reasons[0]), err)
}

// waive opens an excluded file that the person has allowed in this turn.
func (v *view) waive(name string, reason selection.Reason) selection.Reason {
	if reason == selection.Excluded {
		if _, ok := v.waived.Load(name); ok {
			return selection.Open
		}
	}
	return reason
}

// relative turns a path from the model into a clean one below the root.
func (g *Guard) relative(given string) (string, error) {
	name := filepath.Clean(given)
	if filepath.IsAbs(name) {
		var inside bool
		if name, inside = g.below(name); !inside {
			return "", errOutside
		}
	}
	if !filepath.IsLocal(name) || strings.ContainsRune(name, 0) || name == "~" || strings.HasPrefix(name, "~/") {
		return "", errOutside
	}
	return filepath.ToSlash(name), nil
}

// below spells an absolute path from the root, which may itself be known by a link.
func (g *Guard) below(absolute string) (name string, inside bool) {
	for _, root := range []string{g.opts.Root, drive.RealPath(g.opts.Root)} {
		if name, err := filepath.Rel(root, absolute); err == nil && filepath.IsLocal(name) {
			return filepath.ToSlash(name), true
		}
	}
	return "", false
}

// notFound is fs.ErrNotExist with advice.
type notFound string

const errMissing = notFound("does not exist; find it with Glob or LS")

func (e notFound) Error() string      { return string(e) }
func (notFound) Is(target error) bool { return target == fs.ErrNotExist }
