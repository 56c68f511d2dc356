package drive

import (
	"path/filepath"

	"golang.org/x/sys/windows"
)

func isNetwork(path string) (bool, error) {
	volume, err := windows.UTF16PtrFromString(filepath.VolumeName(path) + `\`)
	if err != nil {
		return false, err
	}
	return windows.GetDriveType(volume) == windows.DRIVE_REMOTE, nil
}
