package display

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Escape makes a name safe to print on one line: control characters, direction
// overrides and bytes that are not UTF-8 are spelled out.
func Escape(name string) string { return escape(name, false) }

// EscapeText is Escape for text that keeps its lines and tabs.
func EscapeText(text string) string { return escape(text, true) }

func escape(text string, keepLines bool) string {
	var safe strings.Builder
	copied := 0
	for i, r := range text {
		spelled, size := "", utf8.RuneLen(r)
		switch {
		case r == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)):
			spelled, size = fmt.Sprintf(`\x%02x`, text[i]), 1
		case !isControl(r), keepLines && (r == '\n' || r == '\t' || strings.HasPrefix(text[i:], "\r\n")):
			continue
		default:
			spelled = strings.Trim(fmt.Sprintf("%+q", r), "'")
		}
		safe.WriteString(text[copied:i])
		safe.WriteString(spelled)
		copied = i + size
	}
	if copied == 0 {
		return text
	}
	return safe.String() + text[copied:]
}

// isControl leaves out the direction marks U+200E and U+200F, which
// right-to-left prose needs and which cannot reverse a line.
func isControl(r rune) bool {
	return unicode.IsControl(r) || '\u2028' <= r && r <= '\u202e' || '\u2066' <= r && r <= '\u2069'
}

// EscapeJSON spells out the controls that encoding/json lets through, and the marks that a CI runner
// obeys anywhere in a line. The value stays the same.
func EscapeJSON(text string) string {
	var safe strings.Builder
	copied := 0
	for i, r := range text {
		if r != '\n' && isControl(r) {
			fmt.Fprintf(&safe, `%s\u%04x`, text[copied:i], r)
			copied = i + utf8.RuneLen(r)
		}
	}
	text = strings.ToValidUTF8(safe.String()+text[copied:], "\uFFFD")
	return strings.ReplaceAll(strings.ReplaceAll(text, "##[", `#\u0023[`), "##vso[", `#\u0023vso[`)
}
