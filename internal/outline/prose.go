package outline

import (
	"slices"
	"strings"
)

var maxSection = Bound{Lines: 60, Bytes: 2500}

// prose is read as sections, each from one heading to the next of any level.
type prose struct {
	lines    []string
	headings []int
}

func newProse(extension string, lines []string) prose {
	p, fenced := prose{lines: lines}, false
	for i, line := range lines {
		switch {
		case strings.HasPrefix(line, "```"):
			fenced = !fenced
		case fenced:
		case isHeading(extension, strings.TrimPrefix(line, "\uFEFF")):
			p.headings = append(p.headings, i)
		case isUnderline(line) && i > 0 && !isBlank(lines[i-1]) && (i == 1 || isBlank(lines[i-2])):
			p.headings = append(p.headings, i-1)
		}
	}
	return p
}

func isHeading(extension, line string) bool {
	sign := "#"
	switch extension {
	case ".tex":
		command, _, _ := strings.Cut(line, "{")
		return strings.HasPrefix(command, `\`) && (strings.Contains(command, "section") || strings.Contains(command, "chapter"))
	case ".adoc", ".asciidoc", ".typ":
		sign = "="
	case ".org":
		sign = "*"
	}
	return strings.HasPrefix(line, sign) && strings.HasPrefix(strings.TrimLeft(line, sign), " ")
}

func isUnderline(line string) bool {
	line = strings.TrimRight(line, " \r\n")
	return len(line) >= 3 && strings.Contains("=-~^", line[:1]) && strings.Trim(line, line[:1]) == ""
}

// Around falls back on the line's paragraph.
func (p prose) Around(line int) Block {
	section := Block{To: len(p.lines), Head: -1}
	next, _ := slices.BinarySearch(p.headings, line+1)
	if next > 0 {
		section.From, section.Head = p.headings[next-1], p.headings[next-1]
	}
	if next < len(p.headings) {
		section.To = p.headings[next]
	}
	if maxSection.Fits(p.lines[section.From:section.To]) {
		return section
	}
	from, to := line, line+1
	for from > section.From && !isBlank(p.lines[from-1]) && to-from <= maxSection.Lines {
		from--
	}
	for to < section.To && !isBlank(p.lines[to]) && to-from <= maxSection.Lines {
		to++
	}
	if !maxSection.Fits(p.lines[from:to]) {
		from, to = line, line+1
	}
	return Block{from, to, section.Head}
}
