//go:build unix

package drive

import "io/fs"

func isSynced(fs.FileInfo) bool { return false }
