package guard

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"hypervigilant/internal/diff"
	"hypervigilant/internal/drive"
	"hypervigilant/internal/selection"
)

// location is a path that has been looked up. Its user closes dir.
type location struct {
	path     string      // spelled as on disk, as far as it exists
	dir      folder      // the innermost folder on the path that exists, which may be the path itself
	entry    fs.DirEntry // nil unless the path is a file
	isFolder bool
	missing  int // how many of the path's last parts do not exist
}

// descend takes each name from its folder's listing, so that no alias a drive
// may know (other letter case, a short name, a final dot) gets past the rules.
func (at *location) descend(relative string) error {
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
		case !drive.IsRegularEntry(entry):
			return errNotRegular
		default:
			at.entry = entry
		}
	}
	return nil
}

func (at *location) enter(name string) ([]fs.DirEntry, error) {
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
func (at *location) pick(entries []fs.DirEntry, name string) (fs.DirEntry, error) {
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

// read returns the file at a location.
func (at *location) read(limit int64) ([]byte, error) {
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
