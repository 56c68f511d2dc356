package lsp

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	protocol "github.com/tliron/glsp/protocol_3_16"
	"pgregory.net/rapid"

	"hypervigilant/internal/event"
)

// offset reads a position as an editor does.
func offset(text string, p protocol.Position) int {
	lines := strings.SplitAfter(text, "\n")
	return len(strings.Join(lines[:p.Line], "")) + len(string(utf16.Decode(utf16.Encode([]rune(lines[p.Line]))[:p.Character])))
}

func TestAFixReplacesJustItsLines(t *testing.T) {
	someLines := rapid.SliceOfN(rapid.StringOfN(rapid.SampledFrom([]rune("a \té😀")), 0, 5, -1), 1, 5)
	rapid.Check(t, func(t *rapid.T) {
		lines, fix := someLines.Draw(t, "lines"), someLines.Draw(t, "fix")
		first := rapid.IntRange(1, len(lines)).Draw(t, "first")
		last := rapid.IntRange(first, len(lines)).Draw(t, "last")
		mark, lineBreak := rapid.SampledFrom([]string{"", byteOrderMark}).Draw(t, "mark"), rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "break")
		end := lineBreak
		if len(lines) > 1 && rapid.Bool().Draw(t, "no final break") {
			end = ""
		}
		file := func(lines []string) string { return mark + strings.Join(lines, lineBreak) + end }

		text := file(lines)
		edit := newBuffer(text, 1).fix(event.Issue{Line: first, EndLine: last, Fix: strings.Join(fix, "\n")})
		got := text[:offset(text, edit.Range.Start)] + edit.NewText + text[offset(text, edit.Range.End):]
		if want := file(slices.Concat(lines[:first-1], fix, lines[last:])); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestAMarkStaysInsideTheBuffer(t *testing.T) {
	for _, text := range []string{"", "\n", " \t", byteOrderMark, "one\r\n😀"} {
		for _, f := range []event.Issue{{}, {Line: 1}, {Line: 2, EndLine: 9}, {Line: 9}} {
			if at := newBuffer(text, 1).marked(f); offset(text, at.Start) > offset(text, at.End) {
				t.Errorf("%+v in %q is at %+v", f, text, at)
			}
		}
	}
}
