package guard

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"unicode/utf8"
)

const (
	maxPattern     = 4 << 10
	maxPrefiltered = 500 // instructions; a longer program gets no prefilter
)

// matcher is a regular expression with quick tests that rule out most files and lines.
type matcher struct {
	*regexp.Regexp
	literal   []byte // every match holds it
	prefilter prefilter
}

func newMatcher(pattern string, ignoreCase bool) (*matcher, error) {
	if pattern == "" || len(pattern) > maxPattern {
		return nil, fmt.Errorf("pattern must have from 1 to %d bytes", maxPattern)
	}
	if ignoreCase {
		pattern = "(?i)" + pattern
	}
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, fmt.Errorf(`%w; put \ before characters that are meant literally, and use no look-around or back-reference`, err)
	}
	m := &matcher{literal: []byte(required(tree))}
	if bytes.ContainsRune(m.literal, '\n') {
		return nil, errors.New("a match cannot span lines; search for one of them")
	}
	if prog, err := syntax.Compile(tree.Simplify()); err == nil && len(prog.Inst) <= maxPrefiltered {
		m.prefilter = newPrefilter(prog)
	}
	m.Regexp, err = regexp.Compile(pattern)
	return m, err
}

// required returns text that each match holds, which may be none.
func required(re *syntax.Regexp) (longest string) {
	switch {
	case re.Op == syntax.OpLiteral && re.Flags&syntax.FoldCase == 0:
		return string(re.Rune)
	case re.Op == syntax.OpConcat, re.Op == syntax.OpCapture, re.Op == syntax.OpPlus:
		for _, sub := range re.Sub {
			if text := required(sub); len(text) > len(longest) {
				longest = text
			}
		}
	}
	return longest
}

// mayMatch is false only for a file without a match. Other encodings must be decoded first.
func (m *matcher) mayMatch(data []byte) bool { return m.passes(data) || !utf8.Valid(data) }

func (m *matcher) passes(text []byte) bool {
	return bytes.Contains(text, m.literal) && m.prefilter.passes(text)
}

// find returns where the first match in a line starts, or -1.
func (m *matcher) find(line string) int {
	if !m.passes([]byte(line)) {
		return -1
	}
	if match := m.FindStringIndex(line); match != nil {
		return match[0]
	}
	return -1
}
