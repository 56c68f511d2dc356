package drive

import (
	"io/fs"
	"syscall"
)

// isSynced tells such a file from a junction, which is irregular too and must not be followed.
func isSynced(info fs.FileInfo) bool {
	data, ok := info.Sys().(*syscall.Win32FileAttributeData)
	return ok && data.FileAttributes&syscall.FILE_ATTRIBUTE_DIRECTORY == 0
}
