package guard

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"hypervigilant/internal/change"
)

const (
	escapeSize = len(`\xNN`)
	midUnit    = -1
)

var errBrokenUTF16 = errors.New("is damaged UTF-16, which cannot be changed safely; describe the change in your reply")

// layout ties a document's text to the bytes of its file.
type layout struct {
	raw     []byte
	text    string
	offsets []int32                // for each offset in text, the one in raw; midUnit inside a character or a \xNN
	utf16   binary.AppendByteOrder // nil unless the file is UTF-16
	escapes bool                   // the text shows bytes as \xNN
	legacy  bool                   // and those outnumber its UTF-8 characters
}

// newLayout walks a file's bytes beside the text that plainText made of them.
func newLayout(raw []byte, text string) (*layout, error) {
	l := &layout{raw: raw, text: text, offsets: make([]int32, 0, len(text)+1), utf16: change.UTF16Order(raw)}
	mark, crlf := l.appendText(nil, byteOrderMark), l.appendText(nil, "\r\n")
	at, strays, characters := len(raw)-len(bytes.TrimPrefix(raw, mark)), 0, 0
	var unit []byte
	for rest := text; rest != ""; {
		_, shown := utf8.DecodeRuneInString(rest)
		unit = l.appendText(unit[:0], rest[:shown])
		size := len(unit)
		switch {
		case rest[0] == '\n' && bytes.HasPrefix(raw[at:], crlf):
			size = len(crlf)
		case bytes.HasPrefix(raw[at:], unit):
			characters += min(shown-1, 1)
		case l.utf16 != nil:
			return nil, errBrokenUTF16
		default:
			shown, strays = escapeSize, strays+1
		}
		l.offsets = append(l.offsets, int32(at)) //nolint:gosec // a file has at most maxFile bytes
		for range shown - 1 {
			l.offsets = append(l.offsets, midUnit)
		}
		at, rest = at+size, rest[shown:]
	}
	l.offsets = append(l.offsets, int32(at)) //nolint:gosec // as above
	l.escapes, l.legacy = strays > 0, strays > characters && !bytes.HasPrefix(raw, mark)
	return l, nil
}

// fits reports whether a part of the text starts and ends between characters.
func (l *layout) fits(start, end int) bool {
	return l.offsets[start] != midUnit && l.offsets[end] != midUnit
}

// appendText encodes text as UTF-8 or UTF-16.
func (l *layout) appendText(out []byte, text string) []byte {
	if l.utf16 == nil {
		return append(out, text...)
	}
	var units [2]uint16
	for _, r := range text {
		for _, unit := range utf16.AppendRune(units[:0], r) {
			out = l.utf16.AppendUint16(out, unit)
		}
	}
	return out
}

// appendEncoded writes the agent's text as the file would hold it.
func (l *layout) appendEncoded(out []byte, text, newline string) ([]byte, error) {
	text = strings.ReplaceAll(text, "\n", newline)
	if !l.escapes {
		return l.appendText(out, text), nil
	}
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		switch stray, ok := escapedByte(text); {
		case ok:
			out, size = append(out, stray), escapeSize
		case !l.legacy:
			out = append(out, text[:size]...)
		case r <= unicode.MaxLatin1:
			out = append(out, byte(r))
		default:
			return nil, fmt.Errorf(`is not UTF-8, and Latin-1 has no %q; leave that out, or write its byte in the file's own encoding as \xNN`, r)
		}
		text = text[size:]
	}
	return out, nil
}

func escapedByte(text string) (stray byte, ok bool) {
	if len(text) < escapeSize || !strings.HasPrefix(text, `\x`) {
		return 0, false
	}
	value, err := strconv.ParseUint(text[2:escapeSize], 16, 8)
	return byte(value), err == nil && value >= utf8.RuneSelf
}
