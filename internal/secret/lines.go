package secret

import "strings"

// This file knows the values that stand on the lines after their key.

// maxBlock is how many lines a string without an end may take from review.
const maxBlock = 100

// readLines reports whether rest opens a value that goes on below, and if so arranges to read it.
func (s *valueScanner) readLines(k key, rest string) bool {
	near := ahead(rest)
	opening := near[:lineEnd(near)]
	quote := closingQuote(near[:quoteLength(near)])
	switch {
	case opening == "", opening == "(", opening == "[", opening == `\`, opening == "{" && s.syntax == source, hasAnyPrefix(near, "# "):
		s.followValue(k)
	case strings.IndexByte("|>", opening[0]) >= 0 && strings.Trim(opening[1:], "+-123456789") == "":
		s.followIndented(k)
	case hasAnyPrefix(opening, "<<") && isHeredocMark(strings.Trim(opening, `<-~"'`)):
		s.followUntil(k, func(line string) (int, bool) {
			if isHeredocMark(strings.TrimRight(line, ";")) {
				return 0, true
			}
			return len(line), false
		})
	case (len(quote) == 3 && quote[0] < 0x80 || quote == "`" && s.syntax == source && k.openQuote() == 0) &&
		len(near) == len(rest) && !strings.Contains(near[quoteLength(near):], quote):
		s.readQuoted(k, rest)
		s.followUntil(k, func(line string) (int, bool) {
			inside, _, closed := strings.Cut(line, quote)
			return len(inside), closed
		})
	default:
		continued := strings.HasSuffix(rest, `\`) && !strings.HasSuffix(rest, ` \`) // in a .properties file
		if s.syntax == settings && (continued || len(quote) == 1 && !strings.Contains(rest[quoteLength(near):], quote)) {
			s.followIndented(k)
		}
		return false
	}
	return true
}

func isHeredocMark(word string) bool {
	return len(word) >= 3 && run(word, "_") == len(word) && isCapitals(word) && !hasDigit(word)
}

// takeLine masks one line of a block, of the given length. The header of a private key stays, to say what it is.
func (s *valueScanner) takeLine(k key, rest string, length int) {
	s.take(rest, func(text string) int { return min(length, len(text)) }, func(value string) bool {
		return k.rank.admits(value) || k.rank == strong && looksRandom(value) && isLiteral(value)
	})
}

// followIndented reads a block scalar of YAML: the lines that are indented further than the key.
func (s *valueScanner) followIndented(k key) {
	depth := len(s.line) - len(strings.TrimLeft(s.line, " \t-"))
	s.follow = func(line string) bool {
		if line != "" && indentOf(line) <= depth {
			return false
		}
		rest := skipBlanks(line)
		s.takeLine(k, rest, len(rest))
		return true
	}
}

// followUntil reads the lines of a string. Inside measures the part of a line that belongs to it.
func (s *valueScanner) followUntil(k key, inside func(line string) (length int, closed bool)) {
	left := maxBlock
	s.follow = func(line string) bool {
		rest := skipBlanks(line)
		length, closed := inside(rest)
		s.takeLine(k, rest, length)
		left--
		return !closed && left > 0
	}
}

// followValue reads below a key that ends its line: a value alone, a list of values, or a field named "value".
func (s *valueScanner) followValue(k key) {
	depth, left := indentOf(s.line), 4
	opensObject := strings.HasSuffix(s.line, "{")
	isPlural := s.syntax == settings && hasAnySuffix(strings.ToLower(k.name), "passwords", "secrets", "keys", "tokens")
	k.quoted = true
	s.follow = func(line string) bool {
		rest := skipBlanks(line)
		if left--; rest == "" || hasAnyPrefix(rest, "```") {
			return left > 0
		}
		if indentOf(line) > depth && hasAnyPrefix(strings.TrimLeft(rest, `"'`), "value") && s.readValueField(k, rest) || opensObject {
			return false
		}
		if name, value, found := strings.Cut(rest, ": "); found && isPlural && indentOf(line) > depth { // passwords: {admin: x}
			if !factAbout.hasAny(appendWords(nil, ahead(name))) && !s.readQuoted(k.atMost(weak), skipBlanks(value)) {
				s.readWord(k.atMost(weak), skipBlanks(value))
			}
			left = 2
			return true
		}
		item := prefixLength(rest, "- ", "* ")
		rest = rest[item:]
		here := k
		if item > 0 || indentOf(line) <= depth || s.syntax == prose || strings.HasSuffix(rest, ",") && s.syntax != source {
			here = k.atMost(weak)
		}
		found := false
		if n := quoteLength(rest); n > 0 {
			after := rest[n+upToQuote(closingQuote(rest[:n]))(rest[n:]):]
			found = !strings.Contains(after, ":") && s.readQuoted(here, rest)
		} else if s.syntax != source && !strings.ContainsAny(strings.TrimRight(rest, "="), " :=") {
			found = s.readWord(here, rest)
		}
		left = 2
		return found
	}
}
