// Package drive tells network drives from local disks, and says where a path really leads.
// It also has the calls with which a reader gets past the caches of Linux's NFS and SMB clients; see Client.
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

// RealPath follows the links in a path that exists, and leaves any other as it is.
func RealPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
