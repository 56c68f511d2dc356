package drive

import (
	"path"
	"strings"

	"golang.org/x/sys/unix"
)

// Address names a folder on a network drive as its server does, wherever the drive is mounted. It is "" if unknown.
func Address(dir string) string {
	var fs unix.Statfs_t
	if unix.Statfs(dir, &fs) != nil {
		return ""
	}
	source := unix.ByteSliceToString(fs.Mntfromname[:])
	rest, ok := strings.CutPrefix(dir, unix.ByteSliceToString(fs.Mntonname[:]))
	if !ok || !strings.Contains(source, ":") && !strings.HasPrefix(source, "//") {
		return ""
	}
	return path.Join(source, rest)
}
