package drive

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// File systems that x/sys has no name for.
const (
	lustreMagic     = 0x0bd00bd0
	gpfsMagic       = 0x47504653
	beeGFSMagic     = 0x19830326
	virtualBoxMagic = 0x786f4256
)

// localFUSE lists the FUSE file systems known to keep their data on this machine.
var localFUSE = []string{"fuseblk", "fuse.fuse-overlayfs", "fuse.gocryptfs", "fuse.encfs", "fuse.mergerfs", "fuse.bindfs", "fuse.shfs"}

func isNetwork(path string) (bool, error) {
	var fs unix.Statfs_t
	if err := unix.Statfs(path, &fs); err != nil {
		return false, err
	}
	switch uint32(fs.Type) {
	case unix.NFS_SUPER_MAGIC, unix.SMB_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC,
		unix.V9FS_MAGIC, unix.CEPH_SUPER_MAGIC, unix.AFS_SUPER_MAGIC, unix.AFS_FS_MAGIC, unix.CODA_SUPER_MAGIC,
		lustreMagic, gpfsMagic, beeGFSMagic, virtualBoxMagic:
		return true, nil
	case unix.FUSE_SUPER_MAGIC:
		return !slices.Contains(localFUSE, mountType(path)), nil
	}
	return false, nil
}

// mountType names the file system that holds path, or is "".
func mountType(path string) string {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return ""
	}
	return mountedAs(unix.Major(stat.Dev), unix.Minor(stat.Dev))
}

func mountedAs(major, minor uint32) string {
	table, _ := os.ReadFile("/proc/self/mountinfo") // without it, nothing is found
	return typeOfDevice(string(table), fmt.Sprintf("%d:%d", major, minor))
}

func typeOfDevice(mountinfo, device string) string {
	for line := range strings.Lines(mountinfo) {
		mount, source, _ := strings.Cut(line, " - ")
		if fields := strings.Fields(mount); len(fields) > 2 && fields[2] == device {
			name, _, _ := strings.Cut(source, " ")
			return name
		}
	}
	return ""
}
