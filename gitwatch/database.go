package gitwatch

import (
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/objfile"
)

// database reads a repository's own SHA-1 objects with go-git's decoders. It reads
// neither configuration nor refs, so repository extensions do not concern it.
type database struct {
	dir   string
	packs []*pack // nil until listed
	bases baseCache
}

func (d *database) read(id string, limit int64) (object, error) {
	if !plumbing.IsHash(id) {
		return object{}, ErrMissing
	}
	hash := plumbing.NewHash(id)
	for _, p := range d.open() {
		if offset, ok := p.index.find(hash); ok {
			return p.read(offset, limit, 0)
		}
	}
	return d.loose(id, limit)
}

// open passes over a pack that cannot be opened, which leaves its objects to git.
func (d *database) open() []*pack {
	if d.packs == nil {
		d.packs = []*pack{}
		for _, name := range packFiles(d.dir, ".idx") {
			if p, err := openPack(name, &d.bases); err == nil {
				d.packs = append(d.packs, p)
			}
		}
	}
	return d.packs
}

// packFiles lists the files of one kind in the pack folder, without their extension.
func packFiles(objectsDir, extension string) (names []string) {
	dir := filepath.Join(objectsDir, "pack")
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), extension); ok {
			names = append(names, filepath.Join(dir, name))
		}
	}
	return names
}

func (d *database) loose(id string, limit int64) (object, error) {
	file, err := os.Open(filepath.Join(d.dir, id[:2], id[2:]))
	if err != nil {
		return object{}, err
	}
	defer file.Close()
	reader, err := objfile.NewReader(file)
	if err != nil {
		return object{}, err
	}
	defer reader.Close()
	kind, size, err := reader.Header()
	obj := object{kind: kind.String(), size: size}
	if err != nil || size > limit {
		return obj, err
	}
	obj.data = make([]byte, size)
	_, err = io.ReadFull(reader, obj.data)
	return obj, err
}

func (d *database) close() {
	for _, p := range d.packs {
		p.close()
	}
	d.packs, d.bases = nil, baseCache{}
}
