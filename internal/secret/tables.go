package secret

import (
	"encoding/csv"
	"path"
	"strings"
)

// readCell reads a table of Markdown in which a cell is a key: the next cell, or the column below a heading.
func (s *valueScanner) readCell(k key, rest string) {
	next := skipBlanks(rest[1:])
	if !s.readQuoted(k.atMost(weak), next) {
		s.take(next, cellEnd, func(value string) bool {
			return k.atMost(weak).rank.admits(value) || k.rank == password && !isUpper(value[0]) && !describes(value) && strong.admits(value)
		})
	}
	if s.follow != nil {
		return
	}
	headings, inBody := strings.Split(s.line, "|"), false
	s.follow = func(line string) bool {
		if !inBody {
			inBody = strings.Contains(line, "-") && strings.Trim(line, "|-: \t") == ""
			return inBody
		}
		for _, heading := range headings {
			cell, r := skipBlanks(line), rankOfHeading(heading)
			if r != ordinary && !s.readQuoted(key{rank: r, quoted: true}, cell) {
				s.take(cell, cellEnd, r.admits)
			}
			if _, line, _ = strings.Cut(line, "|"); line == "" {
				break
			}
		}
		return strings.Contains(s.line, "|")
	}
}

func cellEnd(text string) int { return len(strings.TrimRight(text[:upTo(text, "|")], " \t")) }

func rankOfHeading(heading string) rank {
	if len(heading) > maxKey || strings.Count(heading, "/") > 1 || strings.Contains(heading, "=") {
		return ordinary // a row of data
	}
	return rankOfKey(heading, "")
}

// readInsert reads the rows of an INSERT statement, and reports whether the key is one of its columns.
func (s *valueScanner) readInsert(k key, rest string) bool {
	open := strings.LastIndexByte(k.before, '(')
	if open < 0 || !hasAnyPrefix(skipBlanks(rest), ",", ")") || !containsAnyOf(k.before[:open], "INSERT INTO ", "insert into ") ||
		strings.Contains(k.before[open:], "'") {
		return false
	}
	wanted, column := strings.Count(k.before[open:], ","), 0
	depth, left := 1, maxBlock // the list of columns is still open
	k.quoted = true
	rows := func(text string) bool {
		for ; text != "" && text[0] != ';' && text[0] != '"'; text = text[1:] {
			switch c := text[0]; {
			case c == '(':
				if depth++; depth == 1 {
					column, left = 0, maxBlock
				}
			case c == ')':
				depth--
			case c == ',' && depth == 1:
				column++
			case c == '\'':
				if depth > 0 && column == wanted {
					s.readQuoted(k, text)
				}
				text = text[min(len(text)-1, 1+upToQuote("'")(text[1:])):]
			case c == 'I' && strings.HasPrefix(text, "INSERT "), c == 'i' && strings.HasPrefix(text, "insert "):
				return false
			}
		}
		left--
		return text == "" && left > 0
	}
	if rows(rest) && s.follow == nil {
		s.follow = rows
	}
	return true
}

// findInColumns finds the values in the columns of a CSV or TSV file whose heading is a key.
func findInColumns(file, text string) (found []Span) {
	if ending := strings.ToLower(path.Ext(file)); ending != ".csv" && ending != ".tsv" {
		return nil
	}
	table := csv.NewReader(strings.NewReader(text))
	table.LazyQuotes, table.FieldsPerRecord, table.ReuseRecord = true, -1, true
	first, _, _ := strings.Cut(strings.TrimLeft(text, "\uFEFF\r\n"), "\n")
	if at := strings.IndexAny(first, ",;\t"); at >= 0 {
		table.Comma = rune(first[at])
	}
	var ranks []rank
	line, lineAt := 1, 0
	for nextStem(first, 0) < len(first) {
		cells, err := table.Read()
		if err != nil {
			break
		}
		if ranks == nil && strings.Trim(cells[0], "\uFEFF") == "" && len(cells) == 1 {
			continue
		}
		if ranks == nil {
			for _, heading := range cells {
				ranks = append(ranks, rankOfHeading(heading))
			}
			continue
		}
		for i, cell := range cells[:min(len(cells), len(ranks))] {
			if cell, _, _ = strings.Cut(cell, "\n"); !ranks[i].admits(strings.TrimSpace(cell)) {
				continue
			}
			number, column := table.FieldPos(i)
			for ; line < number; line++ {
				lineAt += strings.IndexByte(text[lineAt:], '\n') + 1
			}
			start := lineAt + column - 1
			if text[start] == '"' {
				start, cell = start+1, strings.ReplaceAll(cell, `"`, `""`)
			}
			written, _, _ := strings.Cut(text[start:min(len(text), start+len(cell))], "\n")
			found = append(found, Span{start, start + len(written), true})
		}
	}
	return found
}
