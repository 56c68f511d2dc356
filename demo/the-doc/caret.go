package main

import (
	"slices"
	"strings"
	"unicode/utf16"

	"hypervigilant/internal/diff"
)

// draft is what the editor holds. Start and End are its selection, in the UTF-16 units that a browser counts.
type draft struct {
	Text  string `json:"text"`
	Start int    `json:"start"`
	End   int    `json:"end"`
}

// become keeps the selection with its text. One whose text has changed becomes a caret, or the next key would replace
// what the person never chose.
func (d draft) become(text string) draft {
	end := toBytes(d.Text, d.End)
	start := min(toBytes(d.Text, d.Start), end)
	newStart, newEnd := moveCaret(d.Text, text, start), moveCaret(d.Text, text, end)
	if newStart > newEnd || text[newStart:newEnd] != d.Text[start:end] {
		newStart = newEnd
	}
	return draft{text, toUnits(text[:newStart]), toUnits(text[:newEnd])}
}

// moveCaret tells where a place in before is in after. It stays with the text on its left, or else with its line.
func moveCaret(before, after string, at int) int {
	before, after = before+"\n", after+"\n" // so that the last line is like the others
	startsLine := at == 0 || before[at-1] == '\n'
	moved, hunk, isInside := locate(joined(before, diff.SplicesBy(lines, before, after)), at, startsLine)
	if isInside {
		moved += moveAmongWords(before[hunk.Start:hunk.End], hunk.New, at-hunk.Start, startsLine)
	}
	return min(moved, len(after)-1)
}

func moveAmongWords(before, after string, at int, startsLine bool) int {
	// In a few words, a comparison may match a space at the cost of the word that holds the caret.
	old, now := diff.Words(before), diff.Words(after)
	if word, into := wordAt(old, at); !startsLine && standsOnce(old, word) && standsOnce(now, word) {
		return len(strings.Join(now[:slices.Index(now, word)], "")) + into
	}
	moved, words, isInside := locate(diff.SplicesBy(diff.Words, before, after), at, startsLine)
	if isInside && !startsLine {
		return moved + len(words.New)
	}
	return moved
}

// wordAt gives the word on the left of a place, and how much of it is on that side.
func wordAt(words []string, at int) (word string, into int) {
	for _, word = range words {
		if at <= len(word) {
			break
		}
		at -= len(word)
	}
	return word, at
}

func standsOnce(words []string, word string) bool {
	i := slices.Index(words, word)
	return i >= 0 && !slices.Contains(words[i+1:], word)
}

// locate moves a place past the splices before it. For a place inside a splice, it gives where that now starts.
func locate(splices []diff.Splice, at int, startsLine bool) (moved int, holder diff.Splice, isInside bool) {
	shift := 0
	for _, s := range splices {
		if at < s.Start || at == s.Start && !startsLine {
			break
		}
		if at < s.End {
			return s.Start + shift, s, true
		}
		shift += len(s.New) - (s.End - s.Start)
	}
	return at + shift, holder, false
}

func toBytes(text string, units int) int {
	for at, r := range text {
		if units -= utf16.RuneLen(r); units < 0 {
			return at
		}
	}
	return len(text)
}

func toUnits(text string) int { return len(utf16.Encode([]rune(text))) }
