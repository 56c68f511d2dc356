package secret

import (
	"slices"
	"strings"
)

// This file knows the forms that a value takes on one line.

// readValue reads what follows an operator. Glued says that no space stands around that.
func (s *valueScanner) readValue(k key, rest string, glued bool) {
	if s.syntax == settings && hasAnyPrefix(rest, "&", "!!") { // an anchor or a type in YAML
		if name, _, found := strings.Cut(ahead(rest), " "); found {
			rest = skipBlanks(rest[len(name):])
		}
	}
	switch {
	case s.readLines(k, rest):
	case hasAnyPrefix(rest, `["`, `['`, `[ "`, `[ '`):
		s.readList(k, rest[1:])
	case quoteLength(rest) > 0:
		s.readQuoted(k, rest)
	case s.readWrapped(k, rest):
	case s.syntax != source:
		s.readBare(k, rest, glued)
	case k.openQuote() != 0 && !k.quoted, k.inComment(), glued && k.before == "" && isCapitals(k.name):
		if !glued {
			k = k.atMost(weak)
		}
		s.readBare(k, rest, glued)
	case k.rank == password:
		s.take(rest, func(text string) int { return run(text, "") }, func(value string) bool { return isNumber(value) && isLiteral(value) })
	}
}

// readWrapped reads a literal that is only converted, as in []byte("x") and SecretStr("x").
func (s *valueScanner) readWrapped(k key, rest string) bool {
	n := prefixLength(rest, "[]byte(", "Buffer.from(", "String::from(", "SecretStr(", "Some(", "new String(", "aws.String(",
		"ConvertTo-SecureString ", "PASSWORD(")
	if n > 0 {
		s.readQuoted(k, rest[n:])
	}
	return n > 0
}

// quoteLength measures the quote that text starts with, and its prefix as in r"x" or @"x".
func quoteLength(text string) int {
	prefix := prefixLength(text, "u8", "r#", "b", "r", "u", "f", "n", "l", "e", "@", "$")
	if n := prefixLength(text[prefix:], `"""`, "'''", `"`, "'"); n > 0 {
		return prefix + n
	}
	return prefixLength(text, "`", `\"`, "&quot;", "“", "‘", "„", "«")
}

func closingQuote(opening string) string {
	switch opening {
	case "“":
		return "”"
	case "‘":
		return "’"
	case "„":
		return "“"
	case "«":
		return "»"
	case `\"`, "&quot;":
		return opening
	}
	return strings.TrimLeft(strings.ToLower(opening), "u8r#bfnle@$")
}

// upToQuote measures a string's content, past escaped and doubled quotes.
func upToQuote(quote string) func(string) int {
	return func(text string) int {
		for i := 0; i < len(text); i++ {
			closes := strings.HasPrefix(text[i:], quote)
			if closes && (i == 0 || quote != "'" || !strings.HasPrefix(text[i+1:], "'")) {
				return i
			}
			if closes || text[i] == '\\' {
				i++
			}
		}
		return len(text)
	}
}

func (s *valueScanner) readQuoted(k key, rest string) bool {
	n := quoteLength(rest)
	if n == 0 {
		return false
	}
	quote := closingQuote(rest[:n])
	if !k.quoted && len(quote) == 1 && k.openQuote() == quote[0] && run(rest[n:], "") == 0 {
		return false // it ends the string that the key is in, as in "password: " + typed
	}
	formats := rest[0] == 'f' || rest[0] == '$'
	k, rest = afterScheme(k, rest[n:])
	return s.take(rest, upToQuote(quote), func(value string) bool {
		return k.rank.admits(value) && (!formats || !strings.Contains(value, "{"))
	})
}

// afterScheme leaves the scheme of an HTTP Authorization header visible. What follows one is a credential.
func afterScheme(k key, rest string) (key, string) {
	n := prefixLength(rest, "Bearer ", "Basic ", "Token ", "ApiKey ", "Api-Key ", "Bot ", "Negotiate ", "NTLM ", "OAuth ", "SSWS ")
	if word := rest[n:][:run(ahead(rest[n:]), "-_")]; n > 0 && (len(word) > len("authentication") || turns(word) > 1) {
		k.rank = strong
	}
	return k, rest[n:]
}

// readList reads the strings of a list.
func (s *valueScanner) readList(k key, rest string) {
	k.quoted = true
	for rest = skipBlanks(rest); s.readQuoted(k.atMost(weak), rest); {
		rest = strings.TrimLeft(s.line[s.found[len(s.found)-1].End-s.lineAt:], `"'`)
		if !hasAnyPrefix(rest, ",") {
			return
		}
		rest = skipBlanks(rest[1:])
	}
}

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
	endsLine := after == "" || hasAnyPrefix(skipBlanks(after), "#", "(", "|", "`", `"`, "'", `\n`) || s.syntax == settings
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
