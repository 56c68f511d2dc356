package lsp

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"hypervigilant/internal/diff"
	"hypervigilant/internal/event"
)

const byteOrderMark = "\uFEFF"

// A buffer is one version of a text in the editor. It never changes.
type buffer struct {
	text    string
	version int32
	lines   func() []string // without their line breaks
}

func newBuffer(text string, version int32) *buffer {
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n") // the line breaks of an old Mac
	}
	return &buffer{text, version, sync.OnceValue(func() []string { return strings.Split(diff.WithLF(text), "\n") })}
}

// width counts as the protocol does, in UTF-16.
func width(text string) (units uint32) {
	for _, r := range text {
		units += uint32(utf16.RuneLen(r))
	}
	return units
}

// line is the text of a line that is counted from 1, and its number for the protocol. Both are the nearest that there is.
func (b *buffer) line(number int) (string, uint32) {
	i := max(0, min(number, len(b.lines()))-1)
	return b.lines()[i], uint32(i)
}

// span is a finding's lines, less what skip matches at their start.
func (b *buffer) span(f event.Issue, skip func(rune) bool) protocol.Range {
	first, start := b.line(f.Line)
	last, end := b.line(f.LastLine())
	rest := first
	if start == 0 {
		rest = strings.TrimPrefix(rest, byteOrderMark)
	}
	return protocol.Range{
		Start: protocol.Position{Line: start, Character: width(first) - width(strings.TrimLeftFunc(rest, skip))},
		End:   protocol.Position{Line: end, Character: width(last)},
	}
}

// marked is what a diagnostic underlines. For a finding on the whole file that is the first line.
func (b *buffer) marked(f event.Issue) protocol.Range { return b.span(f, unicode.IsSpace) }

// hasSureLines reports that every editor counts the lines up to a finding's last as we do. Only some end a line at a lone CR.
func (b *buffer) hasSureLines(f event.Issue) bool {
	_, last := b.line(f.LastLine())
	return !slices.ContainsFunc(b.lines()[:last+1], func(line string) bool { return strings.Contains(line, "\r") })
}

// fix puts a finding's fix in the place of its lines, with the line breaks that the buffer has there.
func (b *buffer) fix(f event.Issue) protocol.TextEdit {
	text, ends := diff.WithLF(f.Fix), strings.SplitAfter(b.text, "\n")
	if near := ends[max(0, min(f.Line, len(ends)-1)-1)]; strings.HasSuffix(near, "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return protocol.TextEdit{Range: b.span(f, func(rune) bool { return false }), NewText: text}
}

// wholeLines is a finding's place in a file whose text the editor has not sent.
func wholeLines(f event.Issue) protocol.Range {
	return protocol.Range{Start: protocol.Position{Line: uint32(max(1, f.Line) - 1)}, End: protocol.Position{Line: uint32(max(1, f.LastLine()))}}
}
