package gitwatch

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

const (
	maxDeltaDepth = 4095 // git's own limit
	maxCachedSize = 8 << 20
)

var errBadPack = errors.New("unreadable pack")

// pack reads single objects out of a pack file. go-git's storage layer would first
// load and hash the whole index, which takes many times longer than `git show`.
type pack struct {
	index   *packIndex
	file    *os.File
	scanner *packfile.Scanner
	bases   *baseCache
}

func openPack(name string, bases *baseCache) (*pack, error) {
	index, err := openPackIndex(name + ".idx")
	if err != nil {
		return nil, err
	}
	file, err := os.Open(name + ".pack")
	if err != nil {
		return nil, errors.Join(err, index.file.Close())
	}
	return &pack{index: index, file: file, scanner: packfile.NewScanner(file), bases: bases}, nil
}

func (p *pack) close() {
	_ = p.index.file.Close()
	_ = p.file.Close()
}

func (p *pack) read(offset, limit int64, depth int) (object, error) {
	header, err := p.scanner.SeekObjectHeader(offset)
	if err != nil {
		return object{}, err
	}
	obj := object{kind: header.Type.String(), size: header.Length}
	if !header.Type.IsDelta() && obj.size > limit {
		return obj, nil
	}
	data := bytes.NewBuffer(make([]byte, 0, min(obj.size, maxCachedSize)))
	if _, _, err := p.scanner.NextObject(data); err != nil {
		return object{}, err
	}
	obj.data = data.Bytes()
	if !header.Type.IsDelta() {
		return obj, nil
	}
	if size := deltaSize(obj.data); size > limit {
		return object{size: size}, nil
	}
	base, err := p.base(header, depth+1)
	if err != nil {
		return object{}, err
	}
	patched, err := packfile.PatchDelta(base.data, obj.data)
	return object{kind: base.kind, size: int64(len(patched)), data: patched}, err
}

// deltaSize reads the size of a delta's result, which follows that of its base.
func deltaSize(delta []byte) int64 {
	_, n := binary.Uvarint(delta)
	size, _ := binary.Uvarint(delta[max(n, 0):])
	return int64(size)
}

func (p *pack) base(delta *packfile.ObjectHeader, depth int) (object, error) {
	offset, ok := delta.OffsetReference, true
	if delta.Type == plumbing.REFDeltaObject {
		offset, ok = p.index.find(delta.Reference)
	}
	if !ok || depth > maxDeltaDepth {
		return object{}, errBadPack
	}
	if base, ok := p.bases.objects[place{p, offset}]; ok {
		return base, nil
	}
	base, err := p.read(offset, anySize, depth)
	if err == nil {
		p.bases.put(place{p, offset}, base)
	}
	return base, err
}

type place struct {
	pack   *pack
	offset int64
}

// baseCache keeps the objects that deltas build on, and starts over when it is full.
type baseCache struct {
	objects map[place]object
	size    int64
}

func (c *baseCache) put(at place, obj object) {
	if c.objects == nil || c.size+obj.size > maxCachedSize {
		*c = baseCache{objects: map[place]object{}}
	}
	c.objects[at] = obj
	c.size += obj.size
}
