package snapshot

import (
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"hypervigilant/internal/drive"

	"golang.org/x/sys/windows"
)

// handle is a folder's path: holding a folder open would keep others from renaming it.
type handle struct {
	path   string
	cached bool // without effect here
}

// anywhere looks up full paths.
var anywhere handle

func (h handle) openFolder(name string) (handle, error) {
	i, err := h.stat(name)
	if err == nil && !i.kind.IsDir() {
		err = fs.ErrNotExist
	}
	return handle{path: filepath.Join(h.path, name)}, err
}

func (h handle) close() {}

func (h handle) list() ([]fs.DirEntry, error) { return os.ReadDir(h.path) }

func (h handle) stat(name string) (info, error) { return infoOf(os.Lstat(filepath.Join(h.path, name))) }

// openFile goes through os.Root, which lets an editor replace or delete the file meanwhile.
func (h handle) openFile(name string) (openFile, error) {
	f, err := os.OpenInRoot(h.path, name)
	return openFile{f}, err
}

type openFile struct{ *os.File }

func (f openFile) stat() (info, error) { return infoOf(f.Stat()) }

func (f openFile) close() { _ = f.Close() }

func (handle) keepsOldText() bool { return false }
func (handle) keepsOldSize() bool { return false }

func (openFile) trueSize(cached, _ int64) (int64, error) { return cached, nil }

func (openFile) keepAccessTime() {}
func (openFile) dropText()       {}
func (openFile) closeAtOnce()    {}

func infoOf(i fs.FileInfo, err error) (info, error) {
	if err != nil {
		return info{}, err
	}
	kind := i.Mode().Type()
	if drive.IsRegular(i) {
		kind = 0
	}
	return info{kind: kind, mode: uint32(kind | i.Mode().Perm()), size: i.Size(), mtime: i.ModTime().UnixNano()}, nil
}

// cpuTime is what the whole process has used.
func cpuTime() time.Duration {
	var creation, exit, kernel, user windows.Filetime
	_ = windows.GetProcessTimes(windows.CurrentProcess(), &creation, &exit, &kernel, &user) // our own handle is always valid
	span := func(t windows.Filetime) time.Duration {
		return time.Duration(int64(t.HighDateTime)<<32|int64(t.LowDateTime)) * 100
	}
	return span(kernel) + span(user)
}
