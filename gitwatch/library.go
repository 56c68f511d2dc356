package gitwatch

import (
	"io"
	"os"
	"path/filepath"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

const (
	// maxIndexSize is about 18,000 packed objects. go-git loads and hashes every
	// pack index before its first read, so past this size starting git is quicker.
	maxIndexSize = 512 << 10
	// cacheSize bounds the objects that go-git keeps, and the size of one that it loads unasked.
	cacheSize = 8 << 20
)

// library reads objects with go-git. It opens the object storage alone, without
// configuration or refs, so extensions such as reftable make no difference.
type library struct {
	gitDir  string
	opened  bool
	storage *filesystem.Storage // nil if the repository is too large
}

// serves opens the repository if need be, and reports whether go-git should be asked for an object.
func (l *library) serves(id string) bool {
	if !l.opened && indexSize(l.gitDir) <= maxIndexSize {
		l.storage = filesystem.NewStorageWithOptions(osfs.New(l.gitDir), cache.NewObjectLRU(cacheSize),
			filesystem.Options{KeepDescriptors: true, LargeObjectThreshold: cacheSize})
	}
	l.opened = true
	return l.storage != nil && !isSHA256(id)
}

func (l *library) read(id string, limit int64) (rawObject, error) {
	stored, err := l.storage.EncodedObject(plumbing.AnyObject, plumbing.NewHash(id))
	if err != nil {
		return rawObject{}, err
	}
	obj := rawObject{kind: stored.Type(), size: stored.Size()}
	if obj.size > limit {
		return obj, nil
	}
	content, err := stored.Reader()
	if err != nil {
		return rawObject{}, err
	}
	defer content.Close()
	obj.data = make([]byte, obj.size)
	_, err = io.ReadFull(content, obj.data)
	return obj, err
}

func (l *library) close() {
	if l.storage != nil {
		_ = l.storage.Close() // its files were only read
	}
	l.opened, l.storage = false, nil
}

// isSHA256 reports an object name that go-git cannot hold.
func isSHA256(id string) bool { return len(id) == 64 }

func indexSize(gitDir string) (size int64) {
	files, _ := os.ReadDir(filepath.Join(gitDir, "objects", "pack"))
	for _, file := range files {
		if filepath.Ext(file.Name()) != ".idx" {
			continue
		}
		if info, err := file.Info(); err == nil {
			size += info.Size()
		}
	}
	return size
}
