package guard

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

const (
	pieceBytes    = 6
	maxPieces     = 24
	maxCandidates = 20 // for each piece
	maxNearest    = 800
)

// noMatch says why old is not in a text. The text must be masked, or the answer would confirm a guess at a secret.
func noMatch(text, old string) error {
	old = cut(old, 16*maxNearest)
	start, found := nearest(text, old)
	if !found {
		return errNoMatch
	}
	start, same := align(text, old, start)
	if same == len(old) { // it is there, but ends inside a mask or a character
		return errNoMatch
	}
	at := start + same
	from := max(strings.LastIndexByte(text[:start], '\n')+1, len(cut(text, max(0, start-maxNearest/8))), len(cut(text, max(0, at-maxNearest/2))))
	end := max(at, len(cut(text, start+len(old))))
	rest, _, _ := strings.Cut(cut(text[end:], maxNearest/8), "\n")
	return fmt.Errorf("old_string is not in it. On line %d the file has %s where old_string has %s. Copy from the nearest text:\n%s",
		strings.Count(text[:at], "\n")+1, character(text[at:]), character(old[same:]), clip(text[from:end]+rest, maxNearest))
}

// nearest cuts old into pieces, and returns the start of the place in text that holds most of them.
func nearest(text, old string) (start int, found bool) {
	size := max(2, min(pieceBytes, len(old)/10))
	var offsets []int
	for at := 0; at+size <= len(old); at += max(size, len(old)/maxPieces) {
		offsets = append(offsets, at)
	}
	best := len(offsets) / 2 // half or fewer is no likeness
	for _, offset := range offsets {
		for n, from := 0, 0; n < maxCandidates; n++ {
			at := strings.Index(text[from:], old[offset:offset+size])
			if at < 0 {
				break
			}
			from += at + 1
			candidate, held := max(0, from-1-offset), 0
			for _, other := range offsets {
				if strings.Contains(around(text, candidate+other, size+len(old)/4), old[other:other+size]) {
					held++
				}
			}
			if held > best {
				start, best, found = candidate, held, true
			}
		}
	}
	return len(cut(text, start)), found
}

func around(text string, at, reach int) string {
	return text[min(max(0, at-reach), len(text)):min(at+reach, len(text))]
}

// align moves start a little, to where the text agrees best with old, and returns how many bytes are the same from there.
func align(text, old string, start int) (at, same int) {
	const reach = 64
	at, best := start, 0
	for try := max(0, start-reach); try < min(len(text), start+reach); try++ {
		if !utf8.RuneStart(text[try]) {
			continue
		}
		if prefix, alike := agreement(text[try:], old); prefix+alike > best {
			at, same, best = try, prefix, prefix+alike
		}
	}
	return at, same
}

// agreement counts the bytes with which both texts start, and the characters that they have in the same places.
func agreement(text, old string) (prefix, alike int) {
	for i, want := range old {
		r, size := utf8.DecodeRuneInString(text)
		if text = text[size:]; size == 0 || r != want {
			continue
		}
		if alike++; prefix == i {
			prefix += size
		}
	}
	return min(prefix, len(old)), alike
}

func character(text string) string {
	if text == "" {
		return "its end"
	}
	r, _ := utf8.DecodeRuneInString(text)
	return fmt.Sprintf("%q (%U)", string(r), r)
}
