package drive

import "golang.org/x/sys/unix"

// KeepAccessTime makes reads of an open file leave its access time alone, since that time tells the poller
// which files a person has opened. It works only for the file's owner.
func KeepAccessTime(fd int) {
	_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETFL, unix.O_NOATIME|unix.O_NONBLOCK)
}
