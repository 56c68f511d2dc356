package snapshot

import "golang.org/x/sys/unix"

const folderFlags = unix.O_RDONLY

func (h handle) stat(name string) (info, error) {
	var s unix.Stat_t
	err := unix.Fstatat(h.fd, name, &s, unix.AT_SYMLINK_NOFOLLOW)
	return infoOf(&s), err
}

func (f openFile) stat() (info, error) {
	var s unix.Stat_t
	err := unix.Fstat(int(f), &s)
	return infoOf(&s), err
}

func infoOf(s *unix.Stat_t) info {
	return info{
		kind: kindOf(uint32(s.Mode)), mode: uint32(s.Mode), size: s.Size,
		mtime: s.Mtim.Nano(), ctime: s.Ctim.Nano(), atime: s.Atim.Nano(), birth: s.Btim.Nano(),
		inode: s.Ino, device: uint64(s.Dev),
	}
}
