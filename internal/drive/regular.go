package drive

import "io/fs"

// IsRegular reports a plain file. That includes one that OneDrive or the like keeps, which Go calls irregular.
func IsRegular(info fs.FileInfo) bool {
	return info.Mode().IsRegular() || info.Mode().Type() == fs.ModeIrregular && isSynced(info)
}

// IsRegularEntry is IsRegular for an entry of a folder.
func IsRegularEntry(entry fs.DirEntry) bool {
	if entry.Type() != fs.ModeIrregular {
		return entry.Type().IsRegular()
	}
	info, err := entry.Info()
	return err == nil && IsRegular(info)
}
