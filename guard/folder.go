package guard

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"hypervigilant/internal/change"
	"hypervigilant/internal/drive"
)

var (
	errNotRegular = errors.New("is a link or a special file, and only regular files are opened; go on without it")
	errTooLarge   = errors.New("is too large")
)

// folder is an open directory, on disk or in a commit's tree. Its methods take
// the plain name of an entry, and follow no link.
type folder interface {
	entries() ([]fs.DirEntry, error)
	sub(name string) (folder, error)
	// read returns a regular file of at most limit bytes, reusing buffer.
	read(name string, buffer []byte, limit int64) ([]byte, error)
	close()
}

// treeFolder is a folder of an fs.FS that does not change. The view has checked
// each entry's type, so no link is opened.
type treeFolder struct {
	mu    *sync.Mutex // an fs.FS need not be safe for concurrent use
	files fs.FS
	path  string
}

func (f treeFolder) entries() ([]fs.DirEntry, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return fs.ReadDir(f.files, f.path)
}

func (f treeFolder) sub(name string) (folder, error) {
	f.path = path.Join(f.path, name)
	return f, nil
}

func (f treeFolder) read(name string, buffer []byte, limit int64) ([]byte, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	file, err := f.files.Open(path.Join(f.path, name))
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return readFile(file, buffer, limit)
}

func (treeFolder) close() {}

func readFile(file fs.File, buffer []byte, limit int64) ([]byte, error) {
	size, err := regularSize(file)
	if err != nil {
		return nil, err
	} else if size > limit {
		return nil, errTooLarge
	}
	return readUpTo(file, slices.Grow(buffer[:0], int(size)+bytes.MinRead), limit)
}

func regularSize(file fs.File) (int64, error) {
	info, err := file.Stat()
	if err != nil {
		return 0, err
	} else if !drive.IsRegular(info) {
		return 0, errNotRegular
	}
	return info.Size(), nil
}

func readUpTo(file io.Reader, buffer []byte, limit int64) ([]byte, error) {
	data := bytes.NewBuffer(buffer[:0])
	if _, err := data.ReadFrom(io.LimitReader(file, limit+1)); err != nil {
		return nil, err
	}
	if int64(data.Len()) > limit {
		return nil, errTooLarge
	}
	return data.Bytes(), nil
}

func (d *diskFolder) sub(name string) (folder, error) { return d.openFolder(name) }

// rename moves a file to a name that is free.
func (d *diskFolder) rename(from, to string) error { return d.renameInto(from, d, to) }

// version reads a file from the drive itself. A cache may hide a save that kept the size and the time,
// or give too large a size.
func (d *diskFolder) version(name string, limit int64) (*change.Version, error) {
	file, err := d.open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	dropCache(file)
	size, err := regularSize(file)
	if err != nil {
		return nil, err
	}
	data, err := readUpTo(file, make([]byte, min(size, limit)+bytes.MinRead), limit)
	if err != nil {
		return nil, err
	}
	return change.NewVersion(data), nil
}

// lists is false for a name that the drive merely takes as an alias of another.
func (d *diskFolder) lists(name string) bool {
	entries, _ := d.entries()
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
}

func sortedEntries(dir fs.ReadDirFile) ([]fs.DirEntry, error) {
	entries, err := dir.ReadDir(-1)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}

// areAlike reports two files that can be read and have the same content.
func (d *diskFolder) areAlike(a, b string) bool {
	first, firstErr := d.version(a, change.MaxBatchText)
	second, secondErr := d.version(b, change.MaxBatchText)
	return firstErr == nil && secondErr == nil && change.Same(first, second)
}
