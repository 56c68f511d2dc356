package guard

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"hypervigilant/internal/tool"
)

// pageBytes leaves room for the notes below a page.
const pageBytes = tool.MaxText - 1000

// page is a part of a text, and where that part lies in it.
type page struct {
	text     string
	from, to int
}

// textPage cuts out the lines that args ask for. A line that is longer than a page is continued by column.
func textPage(text string, args arguments, numbered bool) (page, error) {
	first := max(args.Offset, 1)
	from, err := seek(text, first, args.Column)
	if err != nil {
		return page{}, err
	}
	var out strings.Builder
	number, to := first, from
	for line := range strings.Lines(text[from:]) {
		label := ""
		if numbered {
			label = strconv.Itoa(number) + "\t"
		}
		if number > first && (number-first == args.Limit || out.Len()+len(label)+len(line) > pageBytes) {
			fmt.Fprintf(&out, "[More follows: call again with offset=%d.]", number)
			break
		}
		part := cut(line, pageBytes)
		out.WriteString(label + part)
		to += len(part)
		if len(part) < len(line) {
			fmt.Fprintf(&out, "\n[This line goes on: call again with offset=%d and column=%d.]", number, max(args.Column, 1)+len(part))
			break
		}
		number++
	}
	return page{out.String(), from, to}, nil
}

// seek finds a line and a byte in it, both counted from 1.
func seek(text string, number, column int) (int, error) {
	at, lines := 0, 0
	for line := range strings.Lines(text) {
		if lines++; lines < number {
			at += len(line)
			continue
		}
		if column > len(line) {
			return 0, fmt.Errorf("line %d has only %d bytes; leave out column", number, len(line))
		}
		return at + len(cut(line, max(column-1, 0))), nil
	}
	return 0, fmt.Errorf("there are only %d lines; give a smaller offset", lines)
}

// cut shortens text to at most size bytes, between characters.
func cut(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size]
}

func clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return cut(text, size) + "…"
}

// rowPage collects one page of a list.
type rowPage struct {
	first, limit int
	count        int // the rows offered so far
	out          strings.Builder
	full         bool
}

func newRowPage(args arguments) *rowPage {
	return &rowPage{first: max(args.Offset, 1), limit: args.Limit}
}

// add reports whether there is room for more.
func (p *rowPage) add(row string) bool {
	if p.count++; p.count < p.first {
		return true
	}
	p.full = p.count > p.first && (p.count-p.first == p.limit || p.out.Len()+len(row) > pageBytes)
	if !p.full {
		p.out.WriteString(clip(row, pageBytes) + "\n")
	}
	return !p.full
}

func (p *rowPage) text(none string) string {
	switch {
	case p.full:
		return fmt.Sprintf("%s[More follows: call again with offset=%d.]", &p.out, p.count)
	case p.count == 0:
		return none
	case p.count < p.first:
		return fmt.Sprintf("There are only %d results; give a smaller offset.", p.count)
	}
	return p.out.String()
}
