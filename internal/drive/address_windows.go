package drive

import (
	"os"
	"strings"

	"golang.org/x/sys/windows"
)

// Address names a folder on a network drive as its server does, whatever the drive's letter. It is "" if unknown.
func Address(dir string) string {
	folder, err := os.Open(dir)
	if err != nil {
		return ""
	}
	defer folder.Close()
	name := make([]uint16, windows.MAX_LONG_PATH)
	if _, err := windows.GetFinalPathNameByHandle(windows.Handle(folder.Fd()), &name[0], uint32(len(name)), 0); err != nil {
		return ""
	}
	return strings.ToLower(windows.UTF16ToString(name))
}
