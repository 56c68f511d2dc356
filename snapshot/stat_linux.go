package snapshot

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// folderFlags open a folder without asking its drive for anything.
const folderFlags = unix.O_PATH

func (h handle) stat(name string) (info, error) {
	if h.cached {
		return statx(h.fd, name, unix.AT_SYMLINK_NOFOLLOW)
	}
	return statx(h.fd, name, unix.AT_SYMLINK_NOFOLLOW|unix.AT_STATX_FORCE_SYNC)
}

func (f openFile) stat() (info, error) {
	return statx(int(f), "", unix.AT_EMPTY_PATH|unix.AT_STATX_FORCE_SYNC)
}

// statx is fstatat that can also bypass a network drive's cache, and tells
// birth times and mounts. Unlike unix.Statx it does not allocate the name.
func statx(fd int, name string, flags int) (info, error) {
	var buffer [256]byte
	terminated := append(append(buffer[:0], name...), 0)
	var s unix.Statx_t
	errno := unix.EINTR
	for errno == unix.EINTR {
		_, _, errno = unix.Syscall6(unix.SYS_STATX, uintptr(fd), uintptr(unsafe.Pointer(&terminated[0])),
			uintptr(flags), unix.STATX_BASIC_STATS|unix.STATX_BTIME, uintptr(unsafe.Pointer(&s)), 0)
	}
	if errno != 0 {
		return info{}, errno
	}
	i := info{
		kind: kindOf(uint32(s.Mode)), mode: uint32(s.Mode), size: int64(s.Size),
		mtime: nanoseconds(s.Mtime), ctime: nanoseconds(s.Ctime), atime: nanoseconds(s.Atime),
		inode: s.Ino, device: unix.Mkdev(s.Dev_major, s.Dev_minor),
		mountRoot: s.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0,
	}
	if s.Mask&unix.STATX_BTIME != 0 {
		i.birth = nanoseconds(s.Btime)
	}
	return i, nil
}

func nanoseconds(t unix.StatxTimestamp) int64 { return t.Sec*1e9 + int64(t.Nsec) }
