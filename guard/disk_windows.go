package guard

import (
	"errors"
	"io/fs"
	"os"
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

func (d *diskFolder) mkdir(name string) error      { return d.root.Mkdir(name, 0o777) }
func (d *diskFolder) remove(name string) error     { return d.root.Remove(name) }
func (d *diskFolder) rename(from, to string) error { return d.root.Rename(from, to) }
func (d *diskFolder) close()                       { _ = d.root.Close() }

func (*diskFolder) exchange(_, _ string) error        { return errors.ErrUnsupported }
func (*diskFolder) renameExclusive(_, _ string) error { return errors.ErrUnsupported }

// copyOwnership leaves a new file the access rules of its folder.
func copyOwnership(_, _ *os.File) {}

// lease is not needed: Windows does not replace a file that an editor has open.
func lease(*os.File) (release func() (wanted bool), err error) { return noLease, nil }
