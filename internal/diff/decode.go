package diff

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hypervigilant/internal/change"
)

// Decode turns a file's bytes into text. A byte-order mark picks UTF-8 or UTF-16 and is dropped;
// bytes that are not UTF-8 become \xNN.
func Decode(raw []byte) string {
	if change.UTF16Order(raw) != nil || bytes.HasPrefix(raw, []byte("\uFEFF")) {
		// The decoder replaces what it cannot read, so there is no error.
		raw, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	}
	return escapeInvalid(string(raw))
}

// WithLF turns each CRLF into LF.
func WithLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

func escapeInvalid(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&out, `\x%02X`, text[0])
		} else {
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}
