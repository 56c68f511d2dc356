package secret

import (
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
		if names := skipBlanks(k.before); strings.HasSuffix(names, ", ") && run(names, "_, ") == len(names) { // user, password = "a", "b"
			s.readQuoted(k, afterFirstString(rest))
		}
	case glued && !k.quoted && hasAnyPrefix(rest, `{"`, "{'") && strings.HasSuffix(s.line[:len(s.line)-len(rest)], "="): // JSX
		s.readQuoted(k, rest[1:])
	case s.readWrapped(k, rest), s.readFallback(k, rest):
	case s.syntax != source:
		s.readBare(k, rest, glued)
	case k.openQuote() != 0 && !k.quoted, k.inComment(), glued && k.before == "" && isCapitals(k.name):
		if !glued {
			k = k.atMost(weak)
		}
		s.readBare(k, rest, glued)
	case k.rank >= strong && k.startsLine() && strings.HasSuffix(s.line[:len(s.line)-len(rest)], ": ") && !isTypeName(rest) &&
		wordEnd(ahead(rest)) >= min(len(rest), lookAhead/2) && s.readWord(k.atMost(weak), rest): // YAML in a string of several lines
	case k.rank == password:
		s.take(rest, func(text string) int { return run(text, "") }, func(value string) bool { return isNumber(value) && isLiteral(value) })
	}
}

// readWrapped reads a literal that is only converted, as in []byte("x") and SecretStr("x").
func (s *valueScanner) readWrapped(k key, rest string) bool {
	n := prefixLength(rest, "[]byte(", "Buffer.from(", "String::from(", "SecretStr(", "Some(", "new String(", "aws.String(",
		"ConvertTo-SecureString ", "PASSWORD(", "crypt(", "md5(", "ptr(", "ptr.To(", "pulumi.String(")
	if n > 0 {
		s.readQuoted(k, rest[n:])
	}
	return n > 0
}

// readFallback reads the default in getenv("NAME", "x") and in env.NAME || "x".
func (s *valueScanner) readFallback(k key, rest string) bool {
	near := ahead(rest)
	end := upTo(near, `", `, "', ", " || ", " ?? ", " or ")
	if s.syntax != source || end == len(near) || strings.ContainsAny(near[:end], " ,;") || !containsAnyOf(near[:end], "env", "Env", "ENV") {
		return false
	}
	return s.readQuoted(k, skipBlanks(rest[end+3:]))
}

// afterFirstString returns what follows the first string in text and a comma, or "".
func afterFirstString(text string) string {
	near := ahead(text)
	end := upTo(near, `",`, "',")
	if end == len(near) || strings.Contains(near[:end], ")") {
		return ""
	}
	return skipBlanks(text[end+2:])
}

func isTypeName(word string) bool {
	return len(word) < maxKey && isUpper(word[0]) && run(word, "_") == len(word) && turns(word) < len(word)/2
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
