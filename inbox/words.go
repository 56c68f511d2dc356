package inbox

import (
	"strings"

	"hypervigilant/internal/diff"
)

// maxWordBytes bounds the edits whose words are compared.
const maxWordBytes = 64 << 10

// stretch is the bytes [from, to) of a line.
type stretch struct{ from, to int }

// words is some lines cut into words, each with its place.
type words struct {
	texts  []string
	lines  []int
	places []stretch
	bytes  int // without spaces
}

func wordsOf(lines []string) (w words) {
	for i, line := range lines {
		at := 0
		for _, word := range diff.Words(line) {
			w.texts, w.lines, w.places = append(w.texts, word), append(w.lines, i), append(w.places, stretch{at, at + len(word)})
			at, w.bytes = at+len(word), w.bytes+len(strings.TrimSpace(word))
		}
	}
	return w
}

// mark adds a run of words to the stretches of their lines, and returns its bytes without spaces.
func (w words) mark(run diff.Lines, into [][]stretch) (bytes int) {
	for i := run.First - 1; i < run.Last(); i++ {
		into[w.lines[i]] = append(into[w.lines[i]], w.places[i])
		bytes += len(strings.TrimSpace(w.texts[i]))
	}
	return bytes
}

// changedWords finds, for each line, the words that the other side lacks.
// It finds none where the sides have little in common, since marks would then be noise.
func changedWords(removed, added []string) (gone, come [][]stretch) {
	gone, come = make([][]stretch, len(removed)), make([][]stretch, len(added))
	if len(removed) == 0 || len(added) == 0 || len(strings.Join(removed, ""))+len(strings.Join(added, "")) > maxWordBytes {
		return gone, come
	}
	before, after := wordsOf(removed), wordsOf(added)
	kept := before.bytes
	for _, e := range diff.CompareLines(before.texts, after.texts) {
		kept -= before.mark(e.Old, gone)
		after.mark(e.New, come)
	}
	if 3*kept < min(before.bytes, after.bytes) {
		clear(gone)
		clear(come)
	}
	return gone, come
}
