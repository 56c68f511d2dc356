package snapshot

import (
	"io/fs"
	"math/bits"
	"time"
)

// info is the metadata of a file or folder. What a platform does not tell is 0.
type info struct {
	kind                       fs.FileMode // only the type bits
	mode                       uint32
	size                       int64
	mtime, ctime, atime, birth int64 // Unix nanoseconds
	inode, device              uint64
	mountRoot                  bool
}

// stamp digests what a write changes. It is never 0. Network drives make up inode numbers and ctimes.
func (i *info) stamp(network bool) uint64 {
	if network {
		return digest(uint64(i.mode), uint64(i.size), uint64(i.mtime))
	}
	return digest(uint64(i.mode), uint64(i.size), uint64(i.mtime), uint64(i.ctime), i.inode)
}

// folderStamp also tells a drive from the folder on which it is mounted.
func (i *info) folderStamp(network bool) uint64 { return digest(i.stamp(network), i.device) }

// identity digests what a rename keeps, or is 0. When exact, it also survives
// edits, and no other file has it. Inode numbers alone are reused at once.
func (i *info) identity(network bool) (id uint64, exact bool) {
	switch {
	case !network && i.birth != 0:
		return digest(i.inode, uint64(i.birth)), true
	case i.size == 0:
		return 0, false
	}
	return digest(uint64(i.size), uint64(i.mtime)), false
}

// tick is how long after a write another may leave the same stamp.
func (i *info) tick(network bool) time.Duration {
	if network || i.mtime%int64(time.Second) == 0 {
		return coarseTick
	}
	return fineTick
}

// recent reports a write within a tick of now, if the drive's clock agrees with ours.
func (i *info) recent(now time.Time, network bool) bool {
	near := func(then int64) bool { return now.Sub(time.Unix(0, then)).Abs() < i.tick(network) }
	return near(i.mtime) || !network && near(i.ctime)
}

func digest(values ...uint64) uint64 {
	const golden = 0x9e3779b97f4a7c15
	sum := uint64(golden)
	for _, v := range values {
		hi, lo := bits.Mul64(sum^v, golden)
		sum = hi ^ lo
	}
	return max(sum, 1)
}
