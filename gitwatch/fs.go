package gitwatch

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// maxOpenSize bounds a file that is opened, because it is then held in memory.
const maxOpenSize = 64 << 20

var (
	errNotFile  = errors.New("not a regular file")
	errOpenSize = errors.New("too large to read from git")
	errIsFolder = errors.New("is a folder")
)

// Tree is the project as it is in a commit.
func (r *Repo) Tree(ctx context.Context, rev string) (fs.FS, error) {
	commit, err := r.Info(ctx, rev)
	if err != nil {
		return nil, err
	}
	return r.treeFS(ctx, commit)
}

func (r *Repo) treeFS(ctx context.Context, commit Info) (*treeFS, error) {
	if isSHA256(commit.Hash) {
		return r.treeFromGit(ctx, commit)
	}
	root, err := r.projectTree(commit)
	if !root.isDir() {
		root = node{mode: filemode.Submodule} // the commit lacks the project, which shows as an empty folder
	}
	return &treeFS{repo: r, root: root, folders: map[node][]entry{}}, err
}

// treeFS is a tree as a file system, safe for concurrent use. It shows links and
// follows none. A submodule is an empty folder.
type treeFS struct {
	repo    *Repo
	root    node
	mu      sync.Mutex
	folders map[node][]entry
}

var _ fs.ReadLinkFS = (*treeFS)(nil)

func (t *treeFS) list(dir node) (entries []entry, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	entries, ok := t.folders[dir]
	if !ok {
		if entries, err = t.repo.list(dir); err == nil {
			t.folders[dir] = entries
		}
	}
	return entries, err
}

// find returns the zero node for a path that is not there.
func (t *treeFS) find(name string) (node, error) {
	n := t.root
	if name == "." {
		return n, nil
	}
	for part := range strings.SplitSeq(name, "/") {
		entries, err := t.list(n)
		if err != nil {
			return node{}, err
		}
		n = findByName(entries, part)
	}
	return n, nil
}

func (t *treeFS) stat(name string) (fileInfo, error) {
	if !fs.ValidPath(name) {
		return fileInfo{}, fs.ErrInvalid
	}
	n, err := t.find(name)
	if err == nil && n == (node{}) {
		err = fs.ErrNotExist
	}
	return fileInfo{t.repo, entry{name: path.Base(name), node: n}}, err
}

func pathError(op, name string, err error) error { return &fs.PathError{Op: op, Path: name, Err: err} }

func (t *treeFS) Lstat(name string) (fs.FileInfo, error) {
	info, err := t.stat(name)
	if err != nil {
		return nil, pathError("lstat", name, err)
	}
	return info, nil
}

func (t *treeFS) Stat(name string) (fs.FileInfo, error) { return t.Lstat(name) }

func (t *treeFS) ReadLink(name string) (string, error) {
	info, err := t.stat(name)
	if err == nil && info.mode != filemode.Symlink {
		err = fs.ErrInvalid
	}
	if err != nil {
		return "", pathError("readlink", name, err)
	}
	target, err := t.repo.objects.read(info.id, maxOpenSize)
	return string(target.data), err
}

func (t *treeFS) Open(name string) (fs.File, error) {
	opened, err := t.open(name)
	if err != nil {
		return nil, pathError("open", name, err)
	}
	return opened, nil
}

func (t *treeFS) open(name string) (fs.File, error) {
	info, err := t.stat(name)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		entries, err := t.list(info.node)
		return &folder{info, entries}, err
	case !info.Mode().IsRegular():
		return nil, errNotFile
	}
	blob, err := t.repo.objects.read(info.id, maxOpenSize)
	if blob.size > maxOpenSize {
		err = errOpenSize
	}
	return file{info, bytes.NewReader(blob.data)}, err
}

type fileInfo struct {
	repo *Repo
	entry
}

func (i fileInfo) Name() string       { return i.name }
func (i fileInfo) IsDir() bool        { return i.Mode().IsDir() }
func (i fileInfo) ModTime() time.Time { return time.Time{} }
func (i fileInfo) Sys() any           { return nil }

func (i fileInfo) Mode() fs.FileMode {
	mode, _ := i.mode.ToOSFileMode()
	return mode
}

// Size is looked up only when asked for, and is 0 if the blob cannot be read.
func (i fileInfo) Size() int64 {
	if i.IsDir() {
		return 0
	}
	blob, _ := i.repo.objects.read(i.id, sizeOnly)
	return blob.size
}

type file struct {
	info fileInfo
	*bytes.Reader
}

func (f file) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f file) Close() error               { return nil }

type folder struct {
	info   fileInfo
	unread []entry
}

func (f *folder) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f *folder) Close() error               { return nil }
func (f *folder) Read([]byte) (int, error)   { return 0, pathError("read", f.info.name, errIsFolder) }

func (f *folder) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(f.unread) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(f.unread) {
		n = len(f.unread)
	}
	entries := make([]fs.DirEntry, n)
	for i, e := range f.unread[:n] {
		entries[i] = fs.FileInfoToDirEntry(fileInfo{f.info.repo, e})
	}
	f.unread = f.unread[n:]
	return entries, nil
}
