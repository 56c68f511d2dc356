package diff

import (
	"cmp"
	"iter"
	"strings"

	"github.com/zeebo/xxh3"

	"hypervigilant/internal/change"
)

// hunkOverhead is about the size of a hunk's header.
const hunkOverhead = 32

// Split turns a change of text into steps whose patches hold about size bytes each, or one line
// where that is longer. The steps work down the file, so each shows its lines under their final numbers.
// The versions in between are masked already, as a cut could part a key from the header that marks it.
func Split(c change.Change, size int, mask func(path, text string) string) iter.Seq[change.Change] {
	return func(yield func(change.Change) bool) {
		before, after, _ := compared(c, mask)
		a, b := splitLines(before), splitLines(after)
		step := c
		for _, at := range cuts(a, b, size) {
			text := []byte(strings.Join(b[:at.b], "") + strings.Join(a[at.a:], ""))
			step.New = &change.Version{Hash: xxh3.Hash128(text), Size: int64(len(text)), Text: text, Mode: cmp.Or(c.Old, c.New).Mode}
			if !yield(step) {
				return
			}
			step = change.Change{Path: c.Path, Old: step.New}
		}
		step.New = c.New
		yield(step)
	}
}

// cuts returns how many lines of each side are done at the end of each step but the last.
func cuts(a, b []string, size int) (all []anchor) {
	used := 0
	take := func(at anchor, cost int) {
		if used > 0 && used+cost > size {
			all, used = append(all, at), 0
		}
		used += cost
	}
	for _, e := range edits(a, b) {
		around := hunkOverhead + bytesOf(a[max(0, e.Start-contextLines):e.Start]) + bytesOf(a[e.End:min(len(a), e.End+contextLines)])
		for i := e.Start; i < e.End; i, around = i+1, 0 {
			take(anchor{i, e.ReplStart}, around+bytesOf(a[i:i+1]))
		}
		for j := e.ReplStart; j < e.ReplEnd; j, around = j+1, 0 {
			take(anchor{e.End, j}, around+bytesOf(b[j:j+1]))
		}
	}
	return all
}

// bytesOf measures lines as a patch shows them.
func bytesOf(lines []string) (size int) {
	for _, line := range lines {
		size += 1 + len(line)
	}
	return size
}
