package drive

import (
	"io/fs"
	"syscall"
	"testing"
	"testing/fstest"
)

func TestASyncedFileIsRegularAndAJunctionIsNot(t *testing.T) {
	const reparse = syscall.FILE_ATTRIBUTE_REPARSE_POINT
	entries, err := fs.ReadDir(fstest.MapFS{
		"synced":   {Mode: fs.ModeIrregular, Sys: &syscall.Win32FileAttributeData{FileAttributes: reparse}},
		"junction": {Mode: fs.ModeIrregular, Sys: &syscall.Win32FileAttributeData{FileAttributes: reparse | syscall.FILE_ATTRIBUTE_DIRECTORY}},
		"link":     {Mode: fs.ModeSymlink, Sys: &syscall.Win32FileAttributeData{FileAttributes: reparse}},
	}, ".")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if got := IsRegularEntry(entry); got != (entry.Name() == "synced") {
			t.Errorf("%s: regular = %t", entry.Name(), got)
		}
	}
}
