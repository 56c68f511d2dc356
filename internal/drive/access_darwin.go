package drive

// KeepAccessTime has no counterpart for one file on macOS.
func KeepAccessTime(int) {}
