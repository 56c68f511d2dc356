// Package drive tells network drives from local disks.
package drive

import "path/filepath"

// IsNetwork reports whether path is on a network drive. A path that does not
// exist yet is judged by the nearest folder above it that does.
func IsNetwork(path string) bool {
	path, err := filepath.Abs(path)
	if err != nil {
		return false
	}
	for {
		network, err := isNetwork(path)
		parent := filepath.Dir(path)
		if err == nil || parent == path {
			return network
		}
		path = parent
	}
}
