package drive

import "golang.org/x/sys/unix"

// IsSMB reports whether an open file or folder is on an SMB share. While that client has a file open, it trusts
// its cached text even if size and time have changed. It counts on a call from the server, which Samba does not
// make for a save on its own disk. So whoever reads there needs DropText and CloseAtOnce.
func IsSMB(fd int) bool {
	var fs unix.Statfs_t
	return unix.Fstatfs(fd, &fs) == nil && (uint32(fs.Type) == unix.SMB2_SUPER_MAGIC || uint32(fs.Type) == unix.CIFS_SUPER_MAGIC)
}

// DropText makes the next read of an open file ask the drive.
func DropText(fd int) { _ = unix.Fadvise(fd, 0, 0, unix.FADV_DONTNEED) }

// CloseAtOnce makes the closing of a file reach the server. The SMB client would keep it open for a second and
// reuse it for the same name, so a file that is opened often would never be seen to be replaced. It does not do
// that after a lock call. This one unlocks nothing, and costs no round trip.
func CloseAtOnce(fd int) {
	_ = unix.FcntlFlock(uintptr(fd), unix.F_SETLK, &unix.Flock_t{Type: unix.F_UNLCK})
}
