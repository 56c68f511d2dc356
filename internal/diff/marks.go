package diff

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

const (
	// LongLine is how many characters a line may have and still be shown whole.
	LongLine = 300
	// maxAround is how many characters are shown on each side of a changed word.
	maxAround = 200
	// maxCandidates is how many of the following new lines are tried as the successor of an old one.
	maxCandidates = 3
	// maxWordBytes bounds the time that one file's lines may take.
	maxWordBytes = 4 << 20
)

var marks = []string{"[-", "-]", "{+", "+}"}

// Marked matches a removed or an added word, and captures an added one.
var Marked = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[-.+?-\]|\{\+(.+?)\+\}`) })

// MarkWords turns each edit of a few words in a long line into notes, such as
//
//	line 12 (was 10), from column 841: It sails in [-April-]{+May+} at dawn.
//
// A column counts the bytes of the new line from 1. What is left in Edits starts from a text
// that has those words changed already.
func (d *Comparison) MarkWords() {
	effort := 0
	for _, e := range d.Edits {
		next := e.ReplStart
		for i := e.Start; i < e.End; i++ {
			for tried, j := 0, next; isLong(d.Old[i]) && j < e.ReplEnd && tried < maxCandidates && effort < maxWordBytes; j++ {
				if !isLong(d.New[j]) {
					continue
				}
				tried, effort = tried+1, effort+len(d.Old[i])+len(d.New[j])
				if d.markLine(i, j) {
					next = j + 1
					break
				}
			}
		}
	}
	if d.marked > 0 {
		d.Edits = edits(d.Old, d.New)
	}
}

func isLong(line string) bool { return len(line) > LongLine && utf8.RuneCountInString(line) > LongLine }

// markLine fails unless the marks are plain to read, and shorter than the two lines.
func (d *Comparison) markLine(i, j int) bool {
	before, after := strings.TrimRight(d.Old[i], "\r\n"), strings.TrimRight(d.New[j], "\r\n")
	if before == after || d.Old[i][len(before):] != d.New[j][len(after):] {
		return false
	}
	place := fmt.Sprint("line ", j+1)
	if i != j {
		place += fmt.Sprintf(" (was %d)", i+1)
	}
	var notes []string
	changed := 0
	for all := changedWords(before, after); len(all) > 0; {
		from, to, n := sentenceStart(after, all[0].ReplStart), sentenceEnd(after, all[0].ReplEnd), 1
		for ; n < len(all) && sentenceStart(after, all[n].ReplStart) <= to; n++ {
			to = sentenceEnd(after, all[n].ReplEnd)
		}
		text, ok := withMarks(before, after, all[:n], from, to)
		if !ok {
			return false
		}
		for _, e := range all[:n] {
			changed += e.End - e.Start + e.ReplEnd - e.ReplStart
		}
		notes, all = append(notes, fmt.Sprintf("%s, from column %d: %s", place, from+1, text)), all[n:]
	}
	if changed*2 > len(before)+len(after) {
		return false // another line, rather than an edit of this one
	}
	d.notes, d.Old[i] = append(d.notes, notes...), d.New[j]
	d.marked++
	return true
}

// withMarks writes after[from:to]. It fails if the text holds what looks like a mark.
func withMarks(before, after string, near []Edit, from, to int) (string, bool) {
	var out strings.Builder
	ok := true
	add := func(open, text, end string) {
		ok = ok && !slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(text, mark) })
		if text != "" {
			out.WriteString(open + text + end)
		}
	}
	for _, e := range near {
		add("", after[from:e.ReplStart], "")
		add("[-", before[e.Start:e.End], "-]")
		add("{+", after[e.ReplStart:e.ReplEnd], "+}")
		from = e.ReplEnd
	}
	add("", after[from:to], "")
	return out.String(), ok
}

// changedWords compares two lines word by word. Its edits count bytes, and those that only a space parts are one.
func changedWords(before, after string) (all []Edit) {
	a, b := Words(before), Words(after)
	aStarts, bStarts := starts(a), starts(b)
	for _, e := range edits(a, b) {
		e = Edit{Start: aStarts[e.Start], End: aStarts[e.End], ReplStart: bStarts[e.ReplStart], ReplEnd: bStarts[e.ReplEnd]}
		if n := len(all) - 1; n >= 0 && e.Start-all[n].End <= 1 {
			all[n].End, all[n].ReplEnd = e.End, e.ReplEnd
		} else {
			all = append(all, e)
		}
	}
	return all
}

func sentenceStart(line string, at int) int {
	for n := 0; n < maxAround && at > 0; n++ {
		if line[at-1] == ' ' && endsSentence(line, at-1) || endsSentence(line, at) && at < len(line) && line[at] != ' ' {
			break
		}
		_, size := utf8.DecodeLastRuneInString(line[:at])
		at -= size
	}
	return at
}

func sentenceEnd(line string, at int) int {
	for n := 0; n < maxAround && at < len(line) && !endsSentence(line, at); n++ {
		_, size := utf8.DecodeRuneInString(line[at:])
		at += size
	}
	return at
}

// endsSentence reports whether a sentence ends just before the byte at.
func endsSentence(line string, at int) bool {
	last, _ := utf8.DecodeLastRuneInString(line[:at])
	return strings.ContainsRune("。！？", last) || strings.ContainsRune(".!?", last) && strings.HasPrefix(line[at:], " ")
}
