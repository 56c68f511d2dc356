package gitwatch

import (
	"context"
	"errors"
	"math"
	"sync"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"hypervigilant/internal/git"
)

// ErrMissing means that an object was never fetched, or has been pruned.
var ErrMissing = errors.New("not in this repository")

const (
	anySize  = math.MaxInt64
	sizeOnly = -1

	// idleTime is how long the sources stay open after a read. Between commits we
	// hold no pack that gc would delete, and the next read lists the packs again.
	idleTime = time.Second
)

// rawObject is the content of a commit, tree or blob.
type rawObject struct {
	kind plumbing.ObjectType
	size int64
	data []byte
}

// encoded is the form that go-git's decoders take.
func (o rawObject) encoded() plumbing.EncodedObject {
	encoded := &plumbing.MemoryObject{}
	encoded.SetType(o.kind)
	_, _ = encoded.Write(o.data) // it only appends to a slice
	return encoded
}

// reader reads objects. It leaves out the data of one that is larger than limit.
type reader interface {
	read(id string, limit int64) (rawObject, error)
}

// objects asks go-git first, and `git cat-file` for whatever go-git cannot read: the objects of
// a large or SHA-256 repository, borrowed ones, and those that a partial clone has yet to fetch.
type objects struct {
	mu      sync.Mutex
	library *library
	program *catFile
	idle    *time.Timer
}

func newObjects(ctx context.Context, repo *git.Repo) *objects {
	o := &objects{library: &library{gitDir: repo.CommonDir}, program: &catFile{ctx: ctx, dir: repo.Top}}
	o.idle = time.AfterFunc(idleTime, o.release)
	return o
}

func (o *objects) read(id string, limit int64) (rawObject, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	defer o.idle.Reset(idleTime)
	if o.library.serves(id) {
		if obj, err := o.library.read(id, limit); err == nil {
			return obj, nil
		}
	}
	return o.program.read(id, limit)
}

// usesLibrary reports whether go-git is asked for an object.
func (o *objects) usesLibrary(id string) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	defer o.idle.Reset(idleTime)
	return o.library.serves(id)
}

func (o *objects) release() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.library.close()
	o.program.close()
}
