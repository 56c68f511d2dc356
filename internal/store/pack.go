package store

import (
	"encoding/binary"
	"fmt"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"

	"hypervigilant/internal/change"
)

// Only wrong options make these constructors fail.
var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<18),
			zstd.WithLowerEncoderMem(true), zstd.WithZeroFrames(true))
		return e
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderLowmem(true))
		return d
	})
)

// packing holds buffers to pack into. Growing a new one for each text makes thrice its size in garbage.
var packing = sync.Pool{New: func() any { return new([]byte) }}

func pack(text []byte) []byte {
	buffer, _ := packing.Get().(*[]byte)
	defer packing.Put(buffer)
	*buffer = encoder().EncodeAll(text, (*buffer)[:0])
	return slices.Clone(*buffer)
}

func unpack(packed []byte) ([]byte, error) {
	text, err := decoder().DecodeAll(packed, []byte{})
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errDamaged, err)
	}
	return text, nil
}

// versionHeader precedes the packed text of a stored version.
type versionHeader struct {
	Hash   change.Hash
	Size   int64
	Mode   uint32
	Binary bool
}

// packVersion turns an absent version into NULL.
func packVersion(v *change.Version) []byte {
	if v == nil {
		return nil
	}
	// The header has a fixed size, so this cannot fail.
	header, _ := binary.Append(nil, binary.LittleEndian, versionHeader{v.Hash, v.Size, v.Mode, v.Binary})
	return encoder().EncodeAll(v.Text, header)
}

// unpackVersion turns NULL into an absent version.
func unpackVersion(packed []byte) (v *change.Version, err error) {
	if len(packed) == 0 {
		return v, nil
	}
	var h versionHeader
	n, err := binary.Decode(packed, binary.LittleEndian, &h)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errDamaged, err)
	}
	v = &change.Version{Hash: h.Hash, Size: h.Size, Mode: h.Mode, Binary: h.Binary}
	if !h.Binary {
		v.Text, err = unpack(packed[n:])
	}
	return v, err
}

// unpackHash reads a version's hash, and nothing else, from the start of its header.
func unpackHash(start []byte) *change.Version {
	var v change.Version
	if _, err := binary.Decode(start, binary.LittleEndian, &v.Hash); err != nil {
		return nil
	}
	return &v
}
