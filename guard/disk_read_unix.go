//go:build linux || darwin

package guard

import (
	"errors"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"hypervigilant/internal/drive"
)

// readFlags cannot follow a link, and cannot block on a FIFO.
const readFlags = unix.O_RDONLY | unix.O_NOFOLLOW | unix.O_NONBLOCK | unix.O_NOCTTY

// read does without os.File, whose upkeep costs Grep as much as the reading.
func (d *diskFolder) read(name string, buffer []byte, limit int64) (data []byte, err error) {
	err = d.untilCurrent(func() error {
		fd, err := d.openFresh(name)
		if err != nil {
			return err
		}
		defer func() { _ = unix.Close(fd) }()
		if d.client() == drive.SMB {
			drive.DropText(fd)
		}
		data, err = readDescriptor(fd, buffer, limit)
		return err
	})
	return data, err
}

func (d *diskFolder) open(name string) (*os.File, error) {
	var fd int
	err := d.untilCurrent(func() (err error) {
		fd, err = d.openFresh(name)
		return err
	})
	if err != nil {
		return nil, err
	}
	return d.wrap(fd, name), nil
}

// openFresh opens a file that will be read to its true end.
func (d *diskFolder) openFresh(name string) (int, error) {
	fd, err := d.openat(name, readFlags, 0)
	if err != nil {
		return -1, err
	}
	if errors.Is(refresh(fd), unix.ESTALE) {
		_ = unix.Close(fd)
		return -1, unix.ESTALE
	}
	drive.KeepAccessTime(fd)
	if d.client() == drive.NFS4 {
		drive.BypassCache(fd)
	}
	return fd, nil
}

// untilCurrent tries again while a name leads to a file that the far side has replaced. A listing mends that.
// The file is called stale or, by SMB while the old one is still open, an invalid argument.
func (d *diskFolder) untilCurrent(try func() error) error {
	const retries = 3
	err := try()
	for range retries {
		if !errors.Is(err, unix.ESTALE) && !errors.Is(err, unix.EINVAL) {
			break
		}
		if again, failed := d.openFolder("."); failed == nil {
			_, _ = again.entries()
			again.close()
		}
		err = try()
	}
	return err
}

// dropCache makes the next read of a file ask the drive.
func dropCache(file *os.File) { drive.DropText(int(file.Fd())) }

func readDescriptor(fd int, buffer []byte, limit int64) ([]byte, error) {
	var info unix.Stat_t
	if err := unix.Fstat(fd, &info); err != nil {
		return nil, err
	}
	if info.Mode&unix.S_IFMT != unix.S_IFREG {
		return nil, errNotRegular
	}
	data := buffer[:0]
	for max(info.Size, int64(len(data))) <= limit {
		data = slices.Grow(data, max(int(info.Size)-len(data), 0)+1)
		n, err := uninterrupted(func() (int, error) { return unix.Read(fd, data[len(data):cap(data)]) })
		if err != nil || n == 0 {
			return data, err
		}
		data = data[:len(data)+n]
	}
	return nil, errTooLarge
}
