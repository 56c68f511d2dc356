// Package change is the value that saves, commits and ranges all become.
package change

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"
)

// MaxBatchText bounds the file text that one batch holds in memory.
const MaxBatchText = 64 << 20

// Event says what happened to a file.
type Event string

// Prompt rules know the first three; to them a rename is a Delete and an Add.
const (
	Add    Event = "add"
	Edit   Event = "change"
	Delete Event = "delete"
	Rename Event = "rename"
)

// Hash identifies content.
type Hash = xxh3.Uint128

// Version is one state of a file's content.
type Version struct {
	Hash   Hash
	Size   int64
	Binary bool
	Text   []byte // the file's own bytes, in its own encoding; nil when Binary
	Mode   uint32 // git's file mode; 0 is an ordinary file
}

// NewVersion describes data, which it keeps unless it is binary.
func NewVersion(data []byte) *Version {
	v := &Version{Hash: xxh3.Hash128(data), Size: int64(len(data)), Binary: IsBinary(data)}
	if !v.Binary {
		v.Text = data
	}
	return v
}

// Withheld stands for a version whose text has since become a secret. No real binary file is empty.
func (v *Version) Withheld() *Version { return &Version{Hash: v.Hash, Binary: true} }

// IsWithheld reports a version made by Withheld.
func (v *Version) IsWithheld() bool { return v != nil && v.Binary && v.Size == 0 }

// SniffBytes is how much of a file's start IsBinary looks at.
const SniffBytes = 8 << 10

// IsBinary reports a null byte near the start of data without a UTF-16 mark. A stray one among
// lines of text does not count, or anyone could hide a change with it.
func IsBinary(data []byte) bool {
	start := data[:min(len(data), SniffBytes)]
	nulls := bytes.Count(start, []byte{0})
	if nulls == 0 || UTF16Order(data) != nil {
		return false
	}
	const bytesPerStrayNull = 32 // UTF-16 without its mark has far more of them, and must not pass: no mask would match it
	isControl := func(b byte) bool { return 0 < b && b < ' ' && !strings.ContainsRune("\t\n\v\f\r\x1b", rune(b)) }
	return nulls > 1+len(start)/bytesPerStrayNull || bytes.IndexByte(start, '\n') < 0 || slices.ContainsFunc(start, isControl)
}

// UTF16Order reads the byte-order mark of UTF-16. It is nil for any other data.
func UTF16Order(data []byte) binary.AppendByteOrder {
	switch {
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}):
		return binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}):
		return binary.BigEndian
	}
	return nil
}

// Same reports whether two versions hold the same content. Nil is an absent file.
func Same(a, b *Version) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Hash == b.Hash
}

// Change takes one file from Old to New. Paths are slash-separated, relative
// to the project root and spelled as on disk.
type Change struct {
	Path    string
	OldPath string   // set only for a rename
	Old     *Version // nil when the file is new
	New     *Version // nil when the file is gone
}

// Event classifies the change.
func (c Change) Event() Event {
	switch {
	case c.Old == nil:
		return Add
	case c.New == nil:
		return Delete
	case c.OldPath != "":
		return Rename
	}
	return Edit
}

// From is the path that the file had before the change.
func (c Change) From() string { return cmp.Or(c.OldPath, c.Path) }

// Then joins c with the change that followed it. It reports false when the two cancel out.
func (c Change) Then(next Change) (Change, bool) {
	net := Change{Path: next.Path, Old: c.Old, New: next.New}
	if net.Old != nil && next.Old.IsWithheld() {
		net.Old = net.Old.Withheld()
	}
	switch {
	case net.New == nil:
		net.Path = c.From()
	case net.Old != nil && c.From() != net.Path:
		net.OldPath = c.From()
	}
	return net, net.OldPath != "" || !Same(net.Old, net.New)
}

// TextSize is the text that the change holds in memory.
func (c Change) TextSize() int {
	size := 0
	for _, v := range []*Version{c.Old, c.New} {
		if v != nil {
			size += len(v.Text)
		}
	}
	return size
}

// Paths lists the files that changes touch, with both sides of a rename.
func Paths(changes []Change) []string {
	var paths []string
	for _, c := range changes {
		paths = append(paths, c.Path)
		if c.OldPath != "" {
			paths = append(paths, c.OldPath)
		}
	}
	return paths
}

// Skip names a file that is left out, and why.
type Skip struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Halves indexes changes by path, with each rename as a deletion and an addition.
func Halves(changes []Change) map[string]Change {
	files := make(map[string]Change, len(changes))
	for _, c := range changes {
		if c.OldPath != "" {
			files[c.OldPath] = Change{Path: c.OldPath, Old: c.Old}
			c.OldPath, c.Old = "", nil
		}
		files[c.Path] = c
	}
	return files
}
