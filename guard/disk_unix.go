//go:build linux || darwin

package guard

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"hypervigilant/internal/drive"
)

// diskFolder works from a descriptor, so no link can be slipped into its path.
type diskFolder struct {
	file *os.File
	fd   int

	client func() drive.Client
}

func newDiskFolder(file *os.File, fd int) *diskFolder {
	return &diskFolder{file, fd, sync.OnceValue(func() drive.Client { return drive.ClientOf(fd) })}
}

func openRoot(root string) (*diskFolder, error) {
	file, err := os.OpenFile(root, os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	return newDiskFolder(file, int(file.Fd())), nil
}

func (d *diskFolder) openFolder(name string) (*diskFolder, error) {
	fd, err := d.openat(name, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	return newDiskFolder(d.wrap(fd, name), fd), nil
}

func (d *diskFolder) openat(name string, flags int, perm fs.FileMode) (int, error) {
	fd, err := uninterrupted(func() (int, error) { return unix.Openat(d.fd, name, flags|unix.O_CLOEXEC, uint32(perm)) })
	if errors.Is(err, unix.ELOOP) {
		err = errNotRegular
	} else if err == nil && flags&unix.O_DIRECTORY == 0 && d.client() == drive.SMB {
		drive.CloseAtOnce(fd)
	}
	return fd, err
}

func (d *diskFolder) wrap(fd int, name string) *os.File {
	return os.NewFile(uintptr(fd), filepath.Join(d.file.Name(), name))
}

func (d *diskFolder) entries() ([]fs.DirEntry, error) {
	if _, err := d.file.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	return sortedEntries(d.file)
}

// create makes a new file. Writes append, so that they cannot cover those of a program that has found it meanwhile.
func (d *diskFolder) create(name string, perm fs.FileMode) (*os.File, error) {
	fd, err := d.openat(name, unix.O_WRONLY|unix.O_APPEND|unix.O_CREAT|unix.O_EXCL, perm)
	if err != nil {
		return nil, err
	}
	return d.wrap(fd, name), nil
}

func (d *diskFolder) exists(name string) bool {
	var info unix.Stat_t
	return !errors.Is(unix.Fstatat(d.fd, name, &info, unix.AT_SYMLINK_NOFOLLOW), fs.ErrNotExist)
}

func (d *diskFolder) mkdir(name string, perm fs.FileMode) error {
	return unix.Mkdirat(d.fd, name, uint32(perm))
}

func (d *diskFolder) rmdir(name string) error  { return unix.Unlinkat(d.fd, name, unix.AT_REMOVEDIR) }
func (d *diskFolder) remove(name string) error { return unix.Unlinkat(d.fd, name, 0) }
func (d *diskFolder) close()                   { _ = d.file.Close() }

// copyOwnership gives a file the owner, group and extended attributes of another, as far as we are allowed to.
// It may close from.
func (d *diskFolder) copyOwnership(from, to *os.File) {
	source, target := int(from.Fd()), int(to.Fd())
	var info unix.Stat_t
	if unix.Fstat(source, &info) == nil && unix.Fchown(target, int(info.Uid), int(info.Gid)) != nil {
		_ = unix.Fchown(target, -1, int(info.Gid))
	}
	list := func(into []byte) (int, error) { return unix.Flistxattr(source, into) }
	get := func(name string, into []byte) (int, error) { return unix.Fgetxattr(source, name, into) }
	if d.client() == drive.SMB {
		// This client opens the file again for its attributes. If another machine is just saving it, the
		// server can hold up both for 35 s, or until the first handle is closed.
		path := fmt.Sprintf("/proc/self/fd/%d/%s", d.fd, filepath.Base(from.Name()))
		_ = from.Close()
		list = func(into []byte) (int, error) { return unix.Llistxattr(path, into) }
		get = func(name string, into []byte) (int, error) { return unix.Lgetxattr(path, name, into) }
	}
	for name := range strings.FieldsFuncSeq(string(attribute(list)), func(r rune) bool { return r == 0 }) {
		if value := attribute(func(into []byte) (int, error) { return get(name, into) }); value != nil {
			_ = unix.Fsetxattr(target, name, value, 0)
		}
	}
}

// attribute asks for a size, then for the data. It returns nil on failure.
func attribute(get func(into []byte) (int, error)) []byte {
	size, err := get(nil)
	if err != nil {
		return nil
	}
	data := make([]byte, size+1)
	if size, err = get(data); err != nil {
		return nil
	}
	return data[:size]
}

func uninterrupted(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); !errors.Is(err, unix.EINTR) {
			return n, err
		}
	}
}
