package secret

import (
	"slices"
	"strings"
)

// This file knows where a value without quotes ends.

// readBare reads a value without quotes.
func (s *valueScanner) readBare(k key, rest string, glued bool) {
	k, rest = afterScheme(k, rest)
	near := ahead(rest)
	switch {
	case strings.EqualFold(k.name, "cookie") && strings.Contains(near, "="):
		s.take(rest, func(text string) int { return upTo(text, `"`, "'", "`") }, func(value string) bool {
			return looksRandom(value) && isLiteral(value) && !strings.Contains(value, "(")
		})
	case glued && strings.HasSuffix(strings.TrimRight(k.before, " "), ";") && k.rank == password && strings.Contains(k.before, "="):
		// A connection string's values may hold spaces.
		end := func(text string) int { return upTo(text, ";", `"`, "'", "`") }
		if !s.take(rest, end, func(value string) bool { return k.rank.admits(value) && !isExpression(value, s.syntax) }) {
			s.readWord(k, rest)
		}
	case s.syntax == settings && k.startsLine() && k.openQuote() == 0 && !k.isFlag():
		isTag := hasAnyPrefix(near, "!") && strings.Contains(near[:lineEnd(near)], " ") // !Ref Name
		if !isTag && !s.take(rest, lineEnd, func(value string) bool { return k.rank.admits(value) && !isExpression(value, settings) }) {
			s.readWord(k.atMost(weak), rest)
		}
	case glued:
		s.readWord(k, rest)
	default:
		s.readLoose(k, rest)
	}
}

// readLoose reads what follows "key: " where that may also be a sentence or a piece of code.
func (s *valueScanner) readLoose(k key, rest string) {
	if s.syntax == prose {
		rest = rest[prefixLength(rest, "**", "=="):]
	}
	near := ahead(rest)
	word := near[:wordEnd(near)]
	after := strings.TrimLeft(near[len(word):], "*=.")
	endsLine := after == "" || hasAnyPrefix(skipBlanks(after), "#", "(", "|", "`", `"`, "'", `\n`) || s.syntax == settings ||
		k.rank == password && (after[0] == ')' || startsLabel(after))
	if k.rank == password && k.startsLine() && !endsLine && after[0] == ' ' && run(near, " ") == len(near) && len(strings.Fields(near)) <= 6 &&
		!isUpper(near[0]) && s.take(rest, lineEnd, k.rank.admits) {
		return
	}
	names := run(word, "_") == len(word) && slices.ContainsFunc(appendWords(nil, word), isCredentialWord)
	if (!endsLine || names || !k.startsLine() && states.has(word)) && !isNumber(word) {
		k = k.atMost(weak)
	}
	s.readWord(k, rest)
}

// startsLabel reports whether text is like " Host: x" or ", user: x".
func startsLabel(text string) bool {
	text = strings.TrimLeft(text, ", ")
	return run(text, "") > 0 && hasAnyPrefix(text[run(text, ""):], ": ")
}

func (s *valueScanner) readWord(k key, rest string) bool {
	end := wordEnd
	if quote := k.openQuote(); quote != 0 && !k.quoted {
		end = func(text string) int {
			n := wordEnd(text)
			return wordEnd(text[:upTo(text[:n], string(quote), `\n`, `\r`, `\"`)])
		}
	}
	return s.take(rest, end, func(word string) bool { return k.rank.admits(word) && !isExpression(word, s.syntax) })
}

// upTo measures text up to the first of marks.
func upTo(text string, marks ...string) int {
	for i := range len(text) {
		if !isAlphanumeric(text[i]) && hasAnyPrefix(text[i:], marks...) {
			return i
		}
	}
	return len(text)
}

// lineEnd measures a line up to its comment.
func lineEnd(text string) int {
	return len(strings.TrimRight(text[:upTo(text, " #", "\t#", " ;", ` \`)], " \t"))
}

// wordEnd measures a word up to a space, a closing tag or the next pair of a list, without the punctuation after it.
func wordEnd(text string) int {
	n := 0
	for n < len(text) && text[n] > ' ' && !startsPair(text[n:]) && !strings.HasPrefix(text[n:], "</") {
		n++
	}
	for ; n > 0; n-- {
		last := text[n-1]
		closes := strings.IndexByte(")]}>", last)
		if strings.IndexByte(".,;:\"'`*\\", last) < 0 && (closes < 0 || strings.IndexByte(ahead(text[:n]), "([{<"[closes]) >= 0) {
			break
		}
	}
	if strings.HasPrefix(text[n:], "...") {
		return n + len("...")
	}
	return n
}

// startsPair reports whether text is like "&user=x", ";User Id=x" or `","user":`.
func startsPair(text string) bool {
	switch text[0] {
	case '&', ';', ',':
		name := strings.TrimPrefix(text[1:min(len(text), maxKey)], "amp;")
		n := run(name, "_-. ")
		return n > 0 && strings.HasPrefix(name[n:], "=")
	case '"':
		return hasAnyPrefix(text[1:], `,"`, "}", ">", "/>")
	}
	return false
}
