package secret

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// maxKey bounds how far a key reaches on either side of its stem.
const maxKey = 64

// A valueScanner finds the values under credential-like keys. One pass looks for the stems of such
// keys; at each, the text around it says whether it is a key, and where its value is. No format is
// parsed, because real text mixes them: SQL in a string in a code block in a note.
//
// The methods that read a value are given the rest of the current line, so its length is their position.
type valueScanner struct {
	syntax syntax
	found  []Span
	text   string
	line   string // without its ending
	lineAt int

	// follow, unless nil, reads the next line for a key on an earlier one, and reports whether it wants another.
	follow func(line string) bool
}

// A key is a credential-like name in its line.
type key struct {
	name   string
	rank   rank
	before string // on its line, at most lookAhead bytes
	quoted bool   // a quote closes it
}

func (s *valueScanner) find(text string) []Span {
	s.text, s.found = text, nil
	stem := nextStem(text, 0)
	for at := 0; at < len(text); {
		if s.follow == nil {
			if stem == len(text) {
				break
			}
			at += strings.LastIndexByte(text[at:stem], '\n') + 1
		}
		line, _, _ := strings.Cut(text[at:], "\n")
		s.line, s.lineAt = strings.TrimRight(line, " \t\r"), at
		if follow := s.follow; follow != nil {
			if s.follow = nil; follow(s.line) && s.follow == nil {
				s.follow = follow
			}
		}
		for stem < at+len(line) {
			stem = nextStem(text, max(stem+1, at+s.readStem(stem-at)))
		}
		at += len(line) + 1
	}
	return s.found
}

// readStem looks at the stem at an offset in the line, and returns the offset up to which the line is dealt with.
func (s *valueScanner) readStem(at int) int {
	s.readCommand(at)
	k, end := keyAround(s.line, at)
	if k.rank != ordinary {
		s.readKey(k, s.line[end:])
	}
	return end
}

// keyAround returns the name that holds the stem at an offset, and where it ends.
func keyAround(line string, at int) (k key, end int) {
	const joiners = "_-."
	if n := prefixLength(line[at:], phrases...); n > 0 {
		return key{name: line[at : at+n], rank: password, before: line[max(0, at-lookAhead):at]}, at + n
	}
	start := at
	for start > 0 && at-start < maxKey && run(line[start-1:start], joiners) == 1 {
		start--
	}
	if start > 0 && start < at && line[start-1] == '\\' { // the n of \n
		start++
	}
	end = at + run(line[at:min(len(line), at+maxKey)], joiners)
	for end > at && strings.IndexByte(joiners, line[end-1]) >= 0 {
		end--
	}
	k = key{name: line[start:end], before: line[max(0, start-lookAhead):start]}
	if strings.HasSuffix(k.before, "[masked ") {
		return k, end
	}
	previous := ""
	if n := len(k.before); n > 1 && k.before[n-1] == ' ' && isLetter(k.before[n-2]) {
		previous = lastWord(k.before)
	}
	k.rank = rankOfKey(k.name, previous)
	return k, end
}

// take masks the value that rest starts with, if accept does. End measures the value. A long one is
// judged by its start, so that a value that is turned down has cost little.
func (s *valueScanner) take(rest string, end func(string) int, accept func(string) bool) bool {
	near, start := ahead(rest), s.lineAt+len(s.line)-len(rest)
	if last := len(s.found) - 1; last >= 0 && s.found[last].Start <= start && start+len(near) <= s.found[last].End && near != "" {
		return true // measuring it again would make a line of nothing but keys take quadratic time
	}
	n := end(near)
	if n == 0 || !accept(near[:n]) {
		return false
	}
	if len(near) < len(rest) && n > lookAhead/2 {
		n = max(n, end(rest))
	}
	s.found = append(s.found, Span{start, start + n, true})
	return true
}

// startsLine reports whether only indentation, a list's mark or a comment's mark stands before the key.
func (k key) startsLine() bool { return strings.Trim(k.before, " \t\uFEFF-*+#;>/\"'`") == "" }

// openQuote returns the quote of the string that the key stands in, or 0.
func (k key) openQuote() (open byte) {
	for i := 0; i < len(k.before); i++ {
		switch c := k.before[i]; {
		case c == '\\':
			i++
		case c == open:
			open = 0
		case open == 0 && (c == '"' || c == '`' || c == '\'' && !isApostrophe(k.before, i)):
			open = c
		}
	}
	return open
}

func isApostrophe(text string, i int) bool {
	return i > 0 && isLetter(text[i-1]) && (i > 1 && isLetter(text[i-2]) || text[i-1] == 'I')
}

func (k key) inComment() bool {
	return containsAnyOf(k.before, "// ", "# ", "/* ", "-- ") || hasAnyPrefix(skipBlanks(k.before), "* ", "//", "#")
}

func (k key) isFlag() bool { return k.name[0] == '-' }

func (k key) atMost(r rank) key {
	k.rank = min(k.rank, r)
	return k
}

// EscapeKeys makes a line of JSON, whose strings have been masked one by one, proof against masking as
// a whole, which could take its punctuation for a value. Where needed it writes a letter of each key as an escape.
func EscapeKeys(line string) string {
	line = strings.ReplaceAll(line, "PRIVATE KEY", `PRIVATE\u0020KEY`)
	if s := new(valueScanner); len(s.find(line)) == 0 && s.follow == nil {
		return line
	}
	var out strings.Builder
	for at := nextStem(line, 0); at < len(line); at = nextStem(line, 0) {
		_, first := utf8.DecodeRuneInString(line[at:]) // it may end an escape, as in \token
		second, size := utf8.DecodeRuneInString(line[at+first:])
		fmt.Fprintf(&out, `%s\u%04x`, line[:at+first], second)
		line = line[at+first+size:]
	}
	return out.String() + line
}
