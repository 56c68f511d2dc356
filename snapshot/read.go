package snapshot

import (
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"hypervigilant/internal/change"
)

// wholeRead is the size up to which a file is read in one piece, before it is known to be text.
const wholeRead = 256 << 10

var (
	errMidWrite = errors.New("it changed while it was read")
	errOutgrown = errors.New("it is larger than max_file_size_bytes")
)

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// reader reads the files of one folder.
type reader struct {
	handle
	buffer   *[]byte
	uncached bool // the text must come from the drive itself
	measured bool // so must the size
	limit    int64
}

func (t *Tree) newReader(h handle, buffer *[]byte) reader {
	network := t.opts.Network
	return reader{
		handle: h, buffer: buffer, limit: t.opts.MaxFileSize,
		uncached: network || h.keepsOldText(), measured: network && h.keepsOldSize(),
	}
}

// readVersion reads the file that before describes. The text is valid until the next read.
func (r reader) readVersion(name string, before *info, network bool) (*change.Version, error) {
	f, err := r.openFile(name)
	if err != nil {
		return nil, err
	}
	defer f.close()
	f.keepAccessTime()
	if r.uncached {
		f.closeAtOnce()
		f.dropText()
	}
	v, readErr := r.readOpen(f, before.size)
	after, err := f.stat()
	switch {
	case err != nil:
		return nil, err
	case after.stamp(network) != before.stamp(network) || errors.Is(readErr, io.EOF) || errors.Is(readErr, io.ErrUnexpectedEOF):
		return nil, errMidWrite
	}
	return v, readErr
}

func (r reader) readOpen(f openFile, size int64) (_ *change.Version, err error) {
	if r.measured {
		if size, err = f.trueSize(size, r.limit); err != nil {
			return nil, err
		} else if size > r.limit {
			return nil, errOutgrown
		}
	}
	return readSized(f, size, r.buffer)
}

// readSized holds a large binary file in memory only a piece at a time.
func readSized(r io.Reader, size int64, buffer *[]byte) (*change.Version, error) {
	head, err := readMore(r, (*buffer)[:0], min(size, wholeRead))
	if *buffer = head; err != nil {
		return nil, err
	}
	rest := size - int64(len(head))
	if rest == 0 || !change.IsBinary(head) {
		data, err := readMore(r, head, rest)
		return change.NewVersion(data), err
	}
	hash := xxh3.New()
	_, _ = hash.Write(head) // a hash never fails
	if _, err := io.CopyN(hash, r, rest); err != nil {
		return nil, err
	}
	return &change.Version{Hash: hash.Sum128(), Size: size, Binary: true}, nil
}

func readMore(r io.Reader, data []byte, n int64) ([]byte, error) {
	start := len(data)
	data = slices.Grow(data, int(n))[:start+int(n)]
	_, err := io.ReadFull(r, data[start:])
	return data, err
}
