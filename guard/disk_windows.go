package guard

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// diskFolder adds to os.Root, which follows links that stay inside it, a check that none was followed.
type diskFolder struct{ root *os.Root }

func openRoot(path string) (*diskFolder, error) {
	root, err := os.OpenRoot(path)
	return &diskFolder{root}, err
}

func (d *diskFolder) openFolder(name string) (*diskFolder, error) {
	root, err := d.root.OpenRoot(name)
	if err != nil {
		return nil, err
	}
	if opened, err := root.Stat("."); err != nil || !d.holds(name, opened) {
		_ = root.Close()
		return nil, errNotRegular
	}
	return &diskFolder{root}, nil
}

func (d *diskFolder) open(name string) (*os.File, error) {
	file, err := d.root.Open(name)
	if err != nil {
		return nil, err
	}
	if opened, err := file.Stat(); err != nil || !d.holds(name, opened) {
		_ = file.Close()
		return nil, errNotRegular
	}
	return file, nil
}

func (d *diskFolder) holds(name string, opened fs.FileInfo) bool {
	entry, err := d.root.Lstat(name)
	return err == nil && os.SameFile(entry, opened)
}

func (d *diskFolder) entries() ([]fs.DirEntry, error) {
	dir, err := d.root.Open(".")
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }()
	return sortedEntries(dir)
}

func (d *diskFolder) read(name string, buffer []byte, limit int64) ([]byte, error) {
	file, err := d.open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return readFile(file, buffer, limit)
}

func (d *diskFolder) create(name string, perm fs.FileMode) (*os.File, error) {
	return d.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
}

func (d *diskFolder) exists(name string) bool {
	_, err := d.root.Lstat(name)
	return !errors.Is(err, fs.ErrNotExist)
}

func (d *diskFolder) rmdir(name string) error {
	if entry, err := d.root.Lstat(name); err != nil || !entry.IsDir() {
		return fs.ErrInvalid
	}
	return d.root.Remove(name)
}

func (d *diskFolder) mkdir(name string, perm fs.FileMode) error { return d.root.Mkdir(name, perm) }
func (d *diskFolder) remove(name string) error                  { return d.root.Remove(name) }
func (d *diskFolder) close()                                    { _ = d.root.Close() }

// sync has nothing to do, because renames are written through.
func (*diskFolder) sync() {}

func (*diskFolder) exchange(_, _ string) error { return errors.ErrUnsupported }

// renameExclusive fails with fs.ErrExist rather than replace a file.
func (d *diskFolder) renameExclusive(from, to string) error { return d.renameInto(from, d, to) }

// renameInto moves a file to a name that is free.
func (d *diskFolder) renameInto(from string, target *diskFolder, to string) error {
	source, sourceErr := windows.UTF16PtrFromString(filepath.Join(d.root.Name(), from))
	destination, destinationErr := windows.UTF16PtrFromString(filepath.Join(target.root.Name(), to))
	if err := errors.Join(sourceErr, destinationErr); err != nil {
		return err
	}
	err := windows.MoveFileEx(source, destination, windows.MOVEFILE_WRITE_THROUGH)
	if errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
		return errBusy
	}
	return err
}

// copyOwnership leaves a new file the access rules of its folder.
func (*diskFolder) copyOwnership(_, _ *os.File) {}

// lease has no counterpart on Windows, where most programs forbid the renaming of a file that they have open.
func lease(*os.File) (release func() (wanted bool), err error) { return nil, errors.ErrUnsupported }

// dropCache has nothing to do, because a file server tells Windows when its cache is out of date.
func dropCache(*os.File) {}
