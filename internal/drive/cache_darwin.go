package drive

import "golang.org/x/sys/unix"

// IsSMB is about the client of Linux.
func IsSMB(int) bool { return false }

// DropText makes reads of an open file bypass the cache.
func DropText(fd int) { _, _ = unix.FcntlInt(uintptr(fd), unix.F_NOCACHE, 1) }

// CloseAtOnce has no counterpart on macOS.
func CloseAtOnce(int) {}
