package drive

import "golang.org/x/sys/unix"

// IsNFS4 reports whether an open file or folder is on NFS version 4. Unlike ClientOf, it costs no round trip.
func IsNFS4(fd int) bool {
	var s unix.Statx_t
	return unix.Statx(fd, "", unix.AT_EMPTY_PATH|unix.AT_STATX_DONT_SYNC, 0, &s) == nil && mountedAs(s.Dev_major, s.Dev_minor) == "nfs4"
}

// BypassCache makes reads of an open file on NFS go to the server, and end where the file ends there.
func BypassCache(fd int) {
	if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0); err == nil {
		_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETFL, flags|unix.O_DIRECT) // if that fails, the cache must do
	}
}

// TrueSize finds an open file's size by reading, after BypassCache. It stops counting past limit.
// A cached size that is right costs one round trip.
func TrueSize(fd int, cached, limit int64) (size int64, err error) {
	// Of the last byte and the one after it, only the first is there.
	if n, err := unix.Pread(fd, make([]byte, 2), max(cached-1, 0)); err != nil || int64(n) == min(cached, 1) {
		return cached, err
	}
	for buffer := make([]byte, 256<<10); size <= limit; {
		n, err := unix.Pread(fd, buffer, size)
		if err != nil || n == 0 {
			return size, err
		}
		size += int64(n)
	}
	return size, nil
}
