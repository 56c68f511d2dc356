package guard

import (
	"strings"

	"hypervigilant/internal/diff"
)

// splice puts replacement in the place of each match in the text, and returns the file's new bytes.
func (l *layout) splice(matches []match, replacement string) (out []byte, err error) {
	var edits []diff.Splice
	done, old := 0, ""
	newline := l.newlines()
	for i, m := range matches {
		if text := l.text[m.start:m.end]; i == 0 || text != old { // matches differ only under their masks
			old, edits = text, diff.Splices(text, replacement)
		}
		for _, edit := range edits {
			start, end, text := l.narrow(m.start+edit.Start, m.start+edit.End, edit.New)
			out = append(out, l.raw[done:l.offsets[start]]...)
			if out, err = l.appendEncoded(out, text, newline(start)); err != nil {
				return nil, err
			}
			done = int(l.offsets[end])
		}
	}
	return append(out, l.raw[done:]...), nil
}

// narrow drops the whole characters at both ends of an edit that it leaves as they are.
func (l *layout) narrow(start, end int, text string) (int, int, string) {
	same := 0
	for start+same < end && same < len(text) && l.text[start+same] == text[same] {
		same++
	}
	for l.offsets[start+same] == midUnit || l.splitsEscape(text, same) {
		same--
	}
	start, text = start+same, text[same:]

	same = 0
	for start < end-same && same < len(text) && l.text[end-same-1] == text[len(text)-same-1] {
		same++
	}
	for l.offsets[end-same] == midUnit || l.splitsEscape(text, len(text)-same) {
		same--
	}
	return start, end - same, text[:len(text)-same]
}

func (l *layout) splitsEscape(text string, at int) bool {
	for back := 1; l.escapes && back < escapeSize && back <= at; back++ {
		if _, ok := escapedByte(text[at-back:]); ok {
			return true
		}
	}
	return false
}

// newlines tells the ending of the line at each of a rising series of offsets.
// A last line without one goes by the line before.
func (l *layout) newlines() func(at int) string {
	last, end := strings.LastIndexByte(l.text, '\n'), -1
	single := len(l.appendText(nil, "\n"))
	return func(at int) string {
		if at > last {
			end = last
		} else if at > end {
			end = at + strings.IndexByte(l.text[at:], '\n')
		}
		if end >= 0 && int(l.offsets[end+1]-l.offsets[end]) > single {
			return "\r\n"
		}
		return "\n"
	}
}
