package store

import (
	"encoding/binary"

	"hypervigilant/internal/change"
)

// EntryKind says what a snapshot knows of a path.
type EntryKind uint8

// The numbers are part of the stored format.
const (
	EntryNone      EntryKind = iota // nothing: the entry is removed
	EntryText                       // a delivered file, whose text is stored apart
	EntryBinary                     // a delivered file
	EntrySecret                     // a file that is never read
	EntryIgnored                    // a file or folder that git ignores
	EntryUnread                     // a file or folder that could not be read for the baseline
	EntryMount                      // a folder on which a drive is mounted
	EntryEncrypted                  // a file that is not read while git encrypts it
)

// SnapshotEntry is all that is kept of one path, apart from its text.
type SnapshotEntry struct {
	Path     string // a folder's ends in a slash
	Kind     EntryKind
	Hash     change.Hash
	Size     int64
	Stamp    uint64 // digest of the metadata with which the file held this content; 0 when unknown
	Identity uint64 // digest of what survives a rename; 0 when unknown
}

// EntryOf describes a delivered version; nil is an absent file.
func EntryOf(path string, v *change.Version) SnapshotEntry {
	switch {
	case v == nil:
		return SnapshotEntry{Path: path}
	case v.Binary:
		return SnapshotEntry{Path: path, Kind: EntryBinary, Hash: v.Hash, Size: v.Size}
	}
	return SnapshotEntry{Path: path, Kind: EntryText, Hash: v.Hash, Size: v.Size}
}

// A packed entry is its kind, five 64-bit numbers, the length of its path in 32 bits, and the path.
const entryHeaderSize = 1 + 5*8 + 4

func (e SnapshotEntry) appendTo(packed []byte) []byte {
	packed = append(packed, byte(e.Kind))
	for _, n := range [...]uint64{e.Hash.Hi, e.Hash.Lo, uint64(e.Size), e.Stamp, e.Identity} {
		packed = binary.LittleEndian.AppendUint64(packed, n)
	}
	packed = binary.LittleEndian.AppendUint32(packed, uint32(len(e.Path)))
	return append(packed, e.Path...)
}

func decodeEntries(packed []byte, visit func(SnapshotEntry)) error {
	number := func(i int) uint64 { return binary.LittleEndian.Uint64(packed[1+8*i:]) }
	for len(packed) > 0 {
		if len(packed) < entryHeaderSize {
			return errDamaged
		}
		end := entryHeaderSize + uint64(binary.LittleEndian.Uint32(packed[entryHeaderSize-4:]))
		if end > uint64(len(packed)) {
			return errDamaged
		}
		visit(SnapshotEntry{
			Path: string(packed[entryHeaderSize:end]), Kind: EntryKind(packed[0]),
			Hash: change.Hash{Hi: number(0), Lo: number(1)}, Size: int64(number(2)), Stamp: number(3), Identity: number(4),
		})
		packed = packed[end:]
	}
	return nil
}
