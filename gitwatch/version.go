package gitwatch

import (
	"bytes"
	"errors"
	"strconv"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/zeebo/xxh3"

	"hypervigilant/internal/change"
)

// maxPointerSize bounds a Git LFS pointer.
const maxPointerSize = 1024

var errTooLarge = errors.New("larger than max_file_size_bytes")

// blobsOf lists what readChange reads, in its order.
func blobsOf(edits []edit) (ids []string) {
	for _, e := range edits {
		for _, n := range []node{e.from, e.to} {
			if n.isBlob() {
				ids = append(ids, n.id)
			}
		}
	}
	return ids
}

func readChange(blobs reader, e edit, limit int64) (change.Change, error) {
	from, fromErr := readVersion(blobs, e.from, limit)
	to, toErr := readVersion(blobs, e.to, limit)
	return change.Change{Path: e.path, Old: from, New: to}, errors.Join(fromErr, toErr)
}

// readVersion reads a file. Nothing, a folder and a link have no version.
func readVersion(blobs reader, n node, limit int64) (*change.Version, error) {
	if n.mode == filemode.Submodule {
		v := change.NewVersion([]byte("Subproject commit " + n.id + "\n"))
		v.Mode = uint32(n.mode)
		return v, nil
	}
	if !n.isBlob() {
		return nil, nil
	}
	blob, err := blobs.read(n.id, limit)
	if err != nil {
		return nil, err
	}
	if blob.size > limit {
		return nil, errTooLarge
	}
	v := change.NewVersion(blob.data)
	if size, ok := lfsSize(blob.data); ok {
		v = &change.Version{Hash: xxh3.Hash128(blob.data), Size: size, Binary: true}
	}
	if n.mode == filemode.Executable {
		v.Mode = uint32(n.mode)
	}
	return v, nil
}

// lfsSize reads the real size out of a Git LFS pointer.
func lfsSize(data []byte) (int64, bool) {
	if len(data) >= maxPointerSize || !bytes.HasPrefix(data, []byte("version https://git-lfs.github.com/spec/v1\n")) {
		return 0, false
	}
	_, digits, _ := bytes.Cut(data, []byte("\nsize "))
	size, err := strconv.ParseInt(string(bytes.TrimSpace(digits)), 10, 64)
	return size, err == nil
}
