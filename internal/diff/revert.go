package diff

import (
	"bytes"
	"errors"
	"slices"
)

// ErrOverlap says that an edit cannot be reversed without touching a later one.
var ErrOverlap = errors.New("the same lines were edited since")

// Revert takes the edit from before to after out of current, a later state of the file.
// It works on the file's own bytes, so every other line stays as it is.
func Revert(before, after, current []byte) ([]byte, error) {
	if bytes.Equal(after, current) {
		return before, nil
	}
	base := splitLines(string(after))
	undo, later := replacements(base, before), replacements(base, current)

	var lines []string
	done := 0
	for len(undo)+len(later) > 0 {
		var next replacement
		switch {
		case len(later) == 0 || len(undo) > 0 && undo[0].precedes(later[0]):
			next, undo = undo[0], undo[1:]
		case len(undo) == 0 || later[0].precedes(undo[0]):
			next, later = later[0], later[1:]
		case undo[0].equals(later[0]): // already reversed by hand
			next, undo, later = undo[0], undo[1:], later[1:]
		default:
			return nil, ErrOverlap
		}
		lines = append(append(lines, base[done:next.start]...), next.lines...)
		done = next.end
	}
	return join(append(lines, base[done:]...))
}

// A replacement puts lines in the place of the base's lines [start, end).
type replacement struct {
	start, end int
	lines      []string
}

func replacements(base []string, target []byte) []replacement {
	lines := splitLines(string(target))
	var all []replacement
	for _, e := range edits(base, lines) {
		all = append(all, replacement{e.Start, e.End, lines[e.ReplStart:e.ReplEnd]})
	}
	return all
}

// precedes is false both ways for two insertions at one place, whose order nobody knows.
func (r replacement) precedes(other replacement) bool {
	return r.end <= other.start && r.start < other.end
}

func (r replacement) equals(other replacement) bool {
	return r.start == other.start && r.end == other.end && slices.Equal(r.lines, other.lines)
}

// join refuses to run a last line without an ending into a line that was added after it.
func join(lines []string) ([]byte, error) {
	out := []byte{}
	for _, line := range lines {
		if len(out) > 0 && out[len(out)-1] != '\n' {
			return nil, ErrOverlap
		}
		out = append(out, line...)
	}
	return out, nil
}
