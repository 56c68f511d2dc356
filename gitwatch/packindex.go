package gitwatch

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"sort"

	"github.com/go-git/go-git/v5/plumbing"
)

const (
	indexMagic = "\xfftOc\x00\x00\x00\x02"
	namesStart = int64(len(indexMagic) + 256*4)
	nameSize   = len(plumbing.ZeroHash)
)

// packIndex searches a version 2 index on disk; see gitformat-pack(5).
type packIndex struct {
	file    *os.File
	fanout  [256]uint32
	buckets [256][]byte // the sorted names that share a first byte, read when first needed
}

func openPackIndex(path string) (*packIndex, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	index := &packIndex{file: file}
	head, ok := bytes.CutPrefix(index.at(0, int(namesStart)), []byte(indexMagic))
	if _, err := binary.Decode(head, binary.BigEndian, index.fanout[:]); err != nil || !ok {
		return nil, errors.Join(errBadPack, file.Close())
	}
	return index, nil
}

// at returns size bytes from offset, or nil.
func (x *packIndex) at(offset int64, size int) []byte {
	if size < 0 || size > maxCachedSize {
		return nil
	}
	data := make([]byte, size)
	if _, err := x.file.ReadAt(data, offset); err != nil {
		return nil
	}
	return data
}

func (x *packIndex) find(hash plumbing.Hash) (offset int64, ok bool) {
	var first int64
	if hash[0] > 0 {
		first = int64(x.fanout[hash[0]-1])
	}
	if x.buckets[hash[0]] == nil {
		x.buckets[hash[0]] = x.at(namesStart+first*int64(nameSize), int(int64(x.fanout[hash[0]])-first)*nameSize)
	}
	names := x.buckets[hash[0]]
	i, ok := sort.Find(len(names)/nameSize, func(i int) int { return bytes.Compare(hash[:], names[i*nameSize:][:nameSize]) })
	if !ok {
		return 0, false
	}
	return x.offset(first + int64(i))
}

func (x *packIndex) offset(position int64) (int64, bool) {
	const inLongTable = 1 << 31
	count := int64(x.fanout[255])
	table := namesStart + count*int64(nameSize+4) // behind the names and their checksums
	short := x.at(table+position*4, 4)
	if short == nil {
		return 0, false
	}
	offset := int64(binary.BigEndian.Uint32(short))
	if offset < inLongTable {
		return offset, true
	}
	long := x.at(table+count*4+(offset-inLongTable)*8, 8)
	if long == nil {
		return 0, false
	}
	return int64(binary.BigEndian.Uint64(long)), true
}
