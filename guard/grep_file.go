package guard

import (
	"fmt"
	"strings"

	"hypervigilant/internal/change"
	"hypervigilant/internal/secret"
)

// searchFile sees masked text only, and lets no match touch a mask. Its
// answer thus cannot depend on a secret, even by way of the quick test on raw bytes.
func (s *search) searchFile(matches *found, name string, data []byte) {
	if !s.matcher.mayMatch(data) || change.IsBinary(data) {
		return
	}
	text := plainText(data)
	masked := s.guard.opts.Secrets.Mask(name, text)
	hasMasks := masked != text
	var rows []row
	number, start := 0, 0
	for line := range strings.Lines(masked) {
		number++
		if at := s.find(strings.TrimSuffix(line, "\n"), hasMasks); at >= 0 {
			rows = append(rows, row{number, start, at})
			if s.filesOnly || len(rows) > s.offset+pageBytes/minRow {
				break
			}
		}
		start += len(line)
	}
	if len(rows) == 0 {
		return
	}
	s.consulted.Store(name, true)
	label := s.guard.nameToShow(name)
	for i := 0; i < len(rows) && !matches.isEnough(); i++ {
		text := label
		if !s.filesOnly {
			text = s.withContext(label, masked, rows, i)
		}
		if matches.rows = append(matches.rows, text); len(matches.rows) > s.offset {
			matches.bytes += len(text)
		}
	}
}

// row is a line that matches.
type row struct {
	number int
	start  int // of the line in its text
	at     int // of the match in the line
}

// withContext writes a match and the lines around it as grep does. No line stands twice.
func (s *search) withContext(label, text string, rows []row, i int) string {
	match := rows[i]
	first, last := max(1, match.number-s.context), match.number+s.context
	if i > 0 {
		first = min(match.number, max(first, rows[i-1].number+s.context+1))
	}
	if i+1 < len(rows) {
		last = min(last, rows[i+1].number-1)
	}
	start := match.start
	for range match.number - first {
		start = strings.LastIndexByte(text[:start-1], '\n') + 1
	}
	var lines []string
	for line := range strings.Lines(text[start:]) {
		switch number, line := first+len(lines), strings.TrimSuffix(line, "\n"); {
		case number > last:
			return strings.Join(lines, "\n")
		case number == match.number:
			lines = append(lines, fmt.Sprintf("%s:%d:%s", label, number, aroundMatch(line, match.at)))
		default:
			lines = append(lines, fmt.Sprintf("%s-%d-%s", label, number, aroundMatch(line, 0)))
		}
	}
	return strings.Join(lines, "\n")
}

// find returns where the first match in a line starts, or -1.
func (s *search) find(line string, hasMasks bool) int {
	if !hasMasks || !secret.HoldsMask(line) {
		return s.matcher.find(line)
	}
	start := 0
	for part := range strings.SplitSeq(line, secret.Placeholder) {
		if at := s.matcher.find(part); at >= 0 {
			return start + at
		}
		start += len(part) + len(secret.Placeholder)
	}
	return -1
}

func aroundMatch(line string, at int) string {
	if len(line) <= 2*lineContext || at <= lineContext {
		return clip(line, 2*lineContext)
	}
	start := len(cut(line, at-lineContext))
	return fmt.Sprintf("[from column %d] %s", start+1, clip(line[start:], 2*lineContext))
}
