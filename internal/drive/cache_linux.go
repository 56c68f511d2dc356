package drive

import "golang.org/x/sys/unix"

// ClientOf names the client through which an open file or folder is reached. It asks the drive.
func ClientOf(fd int) Client {
	var fs unix.Statfs_t
	if unix.Fstatfs(fd, &fs) != nil {
		return OtherClient
	}
	switch magic := uint32(fs.Type); {
	case magic == unix.SMB2_SUPER_MAGIC || magic == unix.CIFS_SUPER_MAGIC:
		return SMB
	case magic == unix.NFS_SUPER_MAGIC && IsNFS4(fd):
		return NFS4
	}
	return OtherClient
}

// DropText makes the next read of an open file ask the drive.
func DropText(fd int) { _ = unix.Fadvise(fd, 0, 0, unix.FADV_DONTNEED) }

// CloseAtOnce makes the closing of a file reach the server. The SMB client would keep it open for a second and
// reuse it for the same name, so a file that is opened often would never be seen to be replaced. It does not do
// that after a lock call. This one unlocks nothing, and costs no round trip.
func CloseAtOnce(fd int) {
	_ = unix.FcntlFlock(uintptr(fd), unix.F_SETLK, &unix.Flock_t{Type: unix.F_UNLCK})
}
