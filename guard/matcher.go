package guard

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxPattern  = 4 << 10
	maxLiterals = 16
)

// matcher is a regular expression with a quick test that rules out most files and lines.
type matcher struct {
	*regexp.Regexp
	literals []literal // every match holds one of these, if there are any
}

type literal struct {
	text   string
	folded bool // text is lower-case ASCII, and matches in any case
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
	literals := required(tree)
	if len(literals) == 1 && strings.Contains(literals[0].text, "\n") {
		return nil, errors.New("a match cannot span lines; search for one of them")
	}
	compiled, err := regexp.Compile(pattern)
	return &matcher{compiled, literals}, err
}

// required returns literals of which each match holds at least one, or nil.
func required(re *syntax.Regexp) (literals []literal) {
	switch re.Op { //nolint:exhaustive // the others require nothing
	case syntax.OpLiteral:
		return requiredText(string(re.Rune), re.Flags&syntax.FoldCase != 0)
	case syntax.OpCapture, syntax.OpPlus:
		return required(re.Sub[0])
	case syntax.OpRepeat:
		if re.Min > 0 {
			return required(re.Sub[0])
		}
	case syntax.OpCharClass:
		return requiredClass(re.Rune)
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			if others := required(sub); shortest(others) > shortest(literals) {
				literals = others
			}
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			others := required(sub)
			if literals = append(literals, others...); others == nil || len(literals) > maxLiterals {
				return nil
			}
		}
	}
	return literals
}

func requiredText(text string, folded bool) []literal {
	if folded {
		// Only ASCII is compared, and k and s have twins outside it.
		runs := strings.FieldsFunc(text, func(r rune) bool { return r > unicode.MaxASCII || strings.ContainsRune("kKsS", r) })
		text = strings.ToLower(slices.MaxFunc(append(runs, ""), func(a, b string) int { return len(a) - len(b) }))
	}
	if text == "" {
		return nil
	}
	return []literal{{text, folded}}
}

func requiredClass(ranges []rune) (literals []literal) {
	for pair := range slices.Chunk(ranges, 2) {
		for r := pair[0]; r <= pair[1]; r++ {
			if literals = append(literals, literal{text: string(r)}); len(literals) > maxLiterals {
				return nil
			}
		}
	}
	return literals
}

func shortest(literals []literal) int {
	if literals == nil {
		return 0
	}
	return len(slices.MinFunc(literals, func(a, b literal) int { return len(a.text) - len(b.text) }).text)
}

// mayMatch is false only for a file without a match. Other encodings must be decoded first.
func (m *matcher) mayMatch(data []byte) bool { return m.holdsLiteral(data) || !utf8.Valid(data) }

func (m *matcher) holdsLiteral(data []byte) bool {
	for _, l := range m.literals {
		if l.folded && containsFolded(data, []byte(l.text)) || !l.folded && bytes.Contains(data, []byte(l.text)) {
			return true
		}
	}
	return m.literals == nil
}

// find returns where the first match in a line starts, or -1.
func (m *matcher) find(line string) int {
	if !m.holdsLiteral([]byte(line)) {
		return -1
	}
	if match := m.FindStringIndex(line); match != nil {
		return match[0]
	}
	return -1
}

func containsFolded(data, lower []byte) bool {
	const caseBit = 0x20
	first, last := lower[0]|caseBit, lower[len(lower)-1]|caseBit
	for i, end := range data[min(len(lower)-1, len(data)):] {
		if end|caseBit == last && data[i]|caseBit == first && bytes.EqualFold(data[i:i+len(lower)], lower) {
			return true
		}
	}
	return false
}
