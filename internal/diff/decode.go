package diff

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode turns a file's bytes into text. A byte-order mark picks UTF-8 or UTF-16 and is dropped;
// bytes that are not UTF-8 become \xNN.
func Decode(raw []byte) string {
	if isUTF16(raw) || bytes.HasPrefix(raw, []byte("\uFEFF")) {
		// The decoder replaces what it cannot read, so there is no error.
		raw, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	}
	return escapeInvalid(string(raw))
}

func isUTF16(raw []byte) bool {
	return bytes.HasPrefix(raw, []byte{0xFF, 0xFE}) || bytes.HasPrefix(raw, []byte{0xFE, 0xFF})
}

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
