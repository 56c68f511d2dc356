package drive

import "golang.org/x/sys/unix"

// ClientOf is about the clients of Linux.
func ClientOf(int) Client { return OtherClient }

// IsNFS4 is about the client of Linux.
func IsNFS4(int) bool { return false }

// BypassCache is needed only for that client.
func BypassCache(int) {}

// TrueSize is needed only for that client.
func TrueSize(_ int, cached, _ int64) (int64, error) { return cached, nil }

// DropText makes reads of an open file bypass the cache.
func DropText(fd int) { _, _ = unix.FcntlInt(uintptr(fd), unix.F_NOCACHE, 1) }

// CloseAtOnce has no counterpart on macOS.
func CloseAtOnce(int) {}
