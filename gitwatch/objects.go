package gitwatch

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"sync"
	"time"

	"hypervigilant/internal/git"
)

// ErrMissing means that an object was never fetched, or has been pruned.
var ErrMissing = errors.New("not in this repository")

const (
	anySize  = math.MaxInt64
	sizeOnly = -1

	// linger is how long sources stay open after a read. Between commits we hold
	// no pack that gc would delete, and the next read lists the packs afresh.
	linger = time.Second
)

// object is a commit, tree or blob. Its data is shared and must not be changed.
type object struct {
	kind string
	size int64
	data []byte
}

// reader reads objects. It leaves out the data of one that is larger than limit.
type reader interface {
	read(id string, limit int64) (object, error)
}

// source is a reader that opens what it needs, also after close.
type source interface {
	reader
	close()
}

// objects asks go-git first, and the git program for whatever that cannot read:
// SHA-256 names, borrowed objects, and blobs that a partial clone has yet to fetch.
type objects struct {
	mu      sync.Mutex
	sources []source
	idle    *time.Timer
}

func newObjects(ctx context.Context, repo *git.Repo) *objects {
	o := &objects{sources: []source{
		&database{dir: filepath.Join(repo.CommonDir, "objects")},
		&catFile{ctx: ctx, dir: repo.Top},
	}}
	o.idle = time.AfterFunc(linger, o.release)
	return o
}

func (o *objects) read(id string, limit int64) (obj object, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	defer o.idle.Reset(linger)
	for _, s := range o.sources {
		if obj, err = s.read(id, limit); err == nil {
			break
		}
	}
	return obj, err
}

func (o *objects) release() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, s := range o.sources {
		s.close()
	}
}
