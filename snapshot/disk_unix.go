//go:build linux || darwin

package snapshot

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"hypervigilant/internal/drive"
)

// handle is an open folder. Names are looked up from it, at half the cost of a full path.
type handle struct {
	fd     int
	cached bool // metadata that the system remembers will do
}

// anywhere looks up full paths.
var anywhere = handle{fd: unix.AT_FDCWD}

func (h handle) open(name string, flags int) (int, error) {
	for {
		fd, err := unix.Openat(h.fd, name, flags|unix.O_CLOEXEC|unix.O_NOFOLLOW, 0)
		if !errors.Is(err, unix.EINTR) {
			return fd, err
		}
	}
}

func (h handle) openFolder(name string) (handle, error) {
	fd, err := h.open(name, folderFlags|unix.O_DIRECTORY)
	return handle{fd: fd, cached: h.cached}, err
}

func (h handle) close() { _ = unix.Close(h.fd) }

func (h handle) list() ([]fs.DirEntry, error) {
	fd, err := h.open(".", unix.O_RDONLY|unix.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	dir := os.NewFile(uintptr(fd), ".")
	defer func() { _ = dir.Close() }()
	return dir.ReadDir(-1)
}

// openFile does not wait for a writer, should a pipe have taken the file's place.
func (h handle) openFile(name string) (openFile, error) {
	fd, err := h.open(name, unix.O_RDONLY|unix.O_NONBLOCK)
	return openFile(fd), err
}

// openFile is a bare descriptor: an os.File would cost three more system calls.
type openFile int

func (f openFile) Read(p []byte) (int, error) {
	for {
		n, err := unix.Read(int(f), p)
		switch {
		case errors.Is(err, unix.EINTR):
			continue
		case err == nil && n == 0:
			return 0, io.EOF
		}
		return max(n, 0), err
	}
}

func (f openFile) close() { _ = unix.Close(int(f)) }

// keepsOldText reports a drive whose cache outlives a save.
func (h handle) keepsOldText() bool { return drive.ClientOf(h.fd) == drive.SMB }

// keepsOldSize reports a drive that may give a file's size as it was before a save.
func (h handle) keepsOldSize() bool { return drive.IsNFS4(h.fd) }

func (f openFile) trueSize(cached, limit int64) (int64, error) {
	drive.BypassCache(int(f))
	return drive.TrueSize(int(f), cached, limit)
}

func (f openFile) keepAccessTime() { drive.KeepAccessTime(int(f)) }
func (f openFile) dropText()       { drive.DropText(int(f)) }
func (f openFile) closeAtOnce()    { drive.CloseAtOnce(int(f)) }

func kindOf(mode uint32) fs.FileMode {
	switch mode & unix.S_IFMT {
	case unix.S_IFREG:
		return 0
	case unix.S_IFDIR:
		return fs.ModeDir
	case unix.S_IFLNK:
		return fs.ModeSymlink
	}
	return fs.ModeIrregular
}

// cpuTime is what the whole process has used.
func cpuTime() time.Duration {
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_SELF, &usage) // fails only for a wrong argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
