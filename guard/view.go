package guard

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"hypervigilant/internal/diff"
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
	opened sync.Map   // the paths of the excluded files that the person has allowed
}

func newView(g *Guard, opts TurnOptions) *view {
	return &view{guard: g, tree: treeFolder{mu: new(sync.Mutex), files: opts.Files, path: "."}}
}

func (v *view) openRoot() (folder, error) {
	if v.tree.files != nil {
		return v.tree, nil
	}
	return openRoot(v.guard.opts.Root)
}

// place is a path that has been looked up. Its user closes dir.
type place struct {
	path     string      // spelled as on disk, as far as it exists
	dir      folder      // the innermost folder on the path that exists, which may be the path itself
	entry    fs.DirEntry // nil unless the path is a file
	isFolder bool
	missing  int // how many of the path's last parts do not exist
}

// locate applies every rule for reading to a path from the model.
func (v *view) locate(ctx context.Context, given string) (*place, error) {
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

// find goes as far along a path as it can, and applies no rule. The caller closes the place, which may come with an error.
func (v *view) find(given string) (*place, error) {
	relative, err := v.guard.relative(given)
	if err != nil {
		return nil, about(given, err)
	}
	at := &place{path: "."}
	if at.dir, err = v.openRoot(); err != nil {
		return nil, about("the project", err)
	}
	if err = at.descend(relative); err != nil {
		return at, about(given, err)
	}
	return at, nil
}

func (v *view) check(ctx context.Context, at *place) error {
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
		if _, ok := v.opened.Load(name); ok {
			return selection.Open
		}
	}
	return reason
}

// descend takes each name from its folder's listing, so that no alias a drive
// may know (other letter case, a short name, a final dot) gets past the rules.
func (at *place) descend(relative string) error {
	if at.isFolder = relative == "."; at.isFolder {
		return nil
	}
	entries, err := at.dir.entries()
	if err != nil {
		return err
	}
	parts := strings.Split(relative, "/")
	for i, part := range parts {
		entry, err := at.pick(entries, part)
		if err != nil || entry == nil {
			at.path, at.missing = path.Join(at.path, path.Join(parts[i:]...)), len(parts)-i
			return err
		}
		at.path = path.Join(at.path, entry.Name())
		switch {
		case entry.IsDir():
			if entries, err = at.enter(entry.Name()); err != nil {
				return err
			}
			at.isFolder = i == len(parts)-1
		case i < len(parts)-1:
			return errNotDir
		case !entry.Type().IsRegular():
			return errNotRegular
		default:
			at.entry = entry
		}
	}
	return nil
}

func (at *place) enter(name string) ([]fs.DirEntry, error) {
	sub, entries, err := enter(at.dir, name)
	if err == nil {
		at.dir.close()
		at.dir = sub
	}
	return entries, err
}

// enter opens and lists a subfolder, unless its contents show it to be closed.
func enter(parent folder, name string) (folder, []fs.DirEntry, error) {
	sub, err := parent.sub(name)
	if err != nil {
		return nil, nil, err
	}
	entries, err := sub.entries()
	if err == nil {
		err = refuse(selection.MarksIn(entries).Closes(), nil)
	}
	if err != nil {
		sub.close()
		return nil, nil, err
	}
	return sub, entries, nil
}

// pick finds a name in any Unicode form. It refuses other letter case, so that no twin is ever created.
func (at *place) pick(entries []fs.DirEntry, name string) (fs.DirEntry, error) {
	if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name }); i >= 0 {
		return entries[i], nil
	}
	var err error
	name = norm.NFC.String(name)
	for _, entry := range entries {
		if spelled := norm.NFC.String(entry.Name()); spelled == name || diff.Quote(spelled) == `"`+name+`"` {
			return entry, nil
		} else if strings.EqualFold(spelled, name) {
			err = notFound("differs in letter case from " + diff.Quote(path.Join(at.path, spelled)) + "; use that spelling")
		}
	}
	return nil, err
}

// read returns the file at a place.
func (at *place) read(limit int64) ([]byte, error) {
	switch {
	case at.missing > 0:
		return nil, about(at.path, errMissing)
	case at.entry == nil:
		return nil, about(at.path, errIsFolder)
	}
	data, err := at.dir.read(at.entry.Name(), nil, limit)
	if errors.Is(err, errTooLarge) {
		err = fmt.Errorf("%w, at over %d MiB; go on without it", err, limit>>20)
	}
	if err != nil {
		return nil, about(at.path, err)
	}
	return data, nil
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

func within(name, dir string) bool {
	rest, ok := strings.CutPrefix(name, dir)
	return ok && (rest == "" || rest[0] == '/')
}

// notFound is fs.ErrNotExist with advice.
type notFound string

const errMissing = notFound("does not exist; find it with Glob or LS")

func (e notFound) Error() string      { return string(e) }
func (notFound) Is(target error) bool { return target == fs.ErrNotExist }

// about names the subject of an error.
func about(name string, err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err // the path on this machine is none of the model's business
	}
	return fmt.Errorf("%s: %w", diff.Quote(clip(name, maxNameShown)), err)
}

const maxNameShown = 500
