package secret

import "strings"

// This file knows what links a key to its value: an operator, a tag, a space or a few words.

// readKey finds the value of k in the rest of its line, or arranges to read on.
func (s *valueScanner) readKey(k key, rest string) {
	rest, k.quoted = afterKey(rest)
	if k.rank = s.rankHere(k); k.rank == ordinary || s.readElement(k, rest) || s.readNamed(k, rest) || s.readInsert(k, rest) {
		return
	}
	next := skipBlanks(rest)
	switch {
	case s.readAssignment(k, rest):
	case hasAnyPrefix(rest, "(", `{"`):
		s.readCall(k, rest)
	case hasAnyPrefix(next, ",") && k.quoted: // define("DB_PASSWORD", "x"), but not a list of names
		if k.isFlag() {
			s.readQuoted(k, skipBlanks(next[1:]))
		} else if strings.HasSuffix(strings.TrimRight(k.before, `"' `), "(") {
			if !isCapitals(k.name) && !containsAnyOf(strings.ToLower(k.before), "set", "put", "env") {
				k = k.atMost(weak)
			}
			s.readQuoted(k, skipBlanks(next[1:]))
		}
	case hasAnyPrefix(next, "|") && strings.Contains(k.before, "|") && s.syntax != source:
		s.readCell(k, next)
	case next == "":
		if k.isFlag() || s.syntax == prose && k.rank >= strong && (hasAnyPrefix(s.line, "#") || k.startsLine()) {
			s.followValue(k.atMost(weak))
		}
	case len(next) < len(rest):
		s.readAfterSpace(k, next)
	}
}

// readCall reads setPassword("x"), but not askPassword("Again") or password.encode("latin1").
func (s *valueScanner) readCall(k key, rest string) {
	if method := k.name[strings.LastIndexByte(k.name, '.')+1:]; !hasAnyPrefix(method, "set", "with", "password") {
		k = k.atMost(min(weak, rankOfKey(method, "")))
	}
	if !s.readQuoted(k, skipBlanks(rest[1:])) {
		s.readRemark(k, rest)
	}
}

// afterKey skips what closes a key: quotes, brackets and emphasis.
func afterKey(rest string) (_ string, quoted bool) {
	n := prefixLength(rest, `"`, `'`, "`", `\"`, "&quot;")
	if rest = rest[n:]; hasAnyPrefix(rest, "*:") {
		return rest[1:], n > 0
	}
	return rest[prefixLength(rest, "**", "__", "]", "[]", "</b>", "</strong>"):], n > 0
}

// rankHere corrects a key's rank by where it stands.
func (s *valueScanner) rankHere(k key) rank {
	name := strings.ToLower(k.name)
	isVariable := isCapitals(k.name) && strings.Contains(name, "_")
	inQuery := hasAnySuffix(k.before, "?", "&", "&amp;")
	switch {
	case k.rank == faint:
		if !isVariable && !inQuery && s.syntax != settings {
			return ordinary
		}
	case k.name == "PASS" && strings.HasSuffix(k.before, "--- "): // a test's result
		return ordinary
	case k.rank == weak && strings.HasSuffix(name, "token") && s.syntax != source && (isVariable || inQuery || s.syntax != prose):
		return strong
	case k.rank == strong && s.syntax == source && strings.HasSuffix(name, "pin"):
		return weak
	}
	return k.rank
}

// readAssignment reads an operator, which may follow a type, and the value after it.
func (s *valueScanner) readAssignment(k key, rest string) bool {
	next := skipBlanks(rest)
	if n := typeLength(ahead(next)); n > 0 && s.readQuoted(k, skipBlanks(next[n:])) {
		return true
	}
	if fallback := skipBlanks(strings.TrimPrefix(next, ")")); hasAnyPrefix(fallback, "|| ", "?? ", "?: ", "or ") {
		if !k.quoted || s.syntax == source && !k.inComment() && containsAnyOf(k.before, "(", "[") {
			s.readQuoted(k, skipBlanks(fallback[3:]))
		}
		return true
	}
	if n := prefixLength(next, "===", "!==", "==", "!="); n > 0 {
		if k.rank < password {
			k = k.atMost(weak)
		}
		s.readQuoted(k, skipBlanks(next[n:]))
		return true
	}
	n := prefixLength(next, ":=", "=>", "?=", "||=", "<-", ":: ", ":-", "=", ":", "：")
	if n == 0 || hasAnyPrefix(next, "::") && n == 1 || k.quoted && hasAnySuffix(k.before, `? "`, `? '`, `?"`) {
		return false
	}
	if hasAnyPrefix(next, ":?") || hasAnyPrefix(next, ":+") { // the shell's ${NAME:?message}
		return true
	}
	value := next[n:]
	if hasAnyPrefix(value, "** ", "__ ", "* ") || value == "**" {
		value = strings.TrimLeft(value, "*_")
	}
	value = value[prefixLength(value, "</b>", "</strong>"):]
	glued := len(next) == len(rest) && len(skipBlanks(value)) == len(value) && n == len(next)-len(value)
	s.readValue(k, skipBlanks(value), glued)
	return true
}

// typeLength measures a declared type with the = after it, as in `: &str =`, `string =` and `{ get; set; } =`.
func typeLength(text string) int {
	n := run(text, " :&'?[]<>|.{};_")
	if n < 2 || n > 40 || !hasAnyPrefix(text[n:], "= ") || text[n-1] != ' ' {
		return 0
	}
	if words := strings.Fields(text[:n]); text[0] == '{' || !strings.ContainsAny(text[:n], ";{}") && (text[0] == ':' || len(words) == 1 || words[0] == "As") {
		return n + 1
	}
	return 0
}

// readAfterSpace reads `--password x`, `ENV TOKEN x`, `PASSWORD 'x'`, `requirepass x` and sentences.
func (s *valueScanner) readAfterSpace(k key, rest string) {
	isLast := !strings.ContainsAny(ahead(rest), " \t")
	declares := wordList("env setenv define set setx x gx export").has(lastWord(k.before)) && isCapitals(k.name) &&
		strings.Count(skipBlanks(k.before), " ") <= 2 && (s.syntax != source || quoteLength(rest) > 0)
	switch {
	case k.quoted && s.syntax == source:
	case k.isFlag(), declares, k.startsLine() && isLast && (s.syntax == script || s.syntax == settings) && !k.inComment():
		if k.isFlag() && (s.syntax == prose && !isLast || s.syntax == source || isCapitals(rest[:wordEnd(ahead(rest))])) && quoteLength(rest) == 0 {
			k = k.atMost(weak) // usage text names the argument
		}
		if rest[0] != '-' {
			s.readValue(k, rest, true)
		}
	case k.rank == password && quoteLength(rest) > 0 && (s.syntax != prose || isCapitals(k.name) || rest[0] != '`'):
		s.readQuoted(k, rest)
	case k.rank >= weak && quoteLength(rest) > 0 && s.syntax != source:
		s.readQuoted(k.atMost(weak), rest)
	case k.name == "PASSWORD" && strings.HasPrefix(rest, "FOR ") && strings.Contains(ahead(rest), "="): // SET PASSWORD FOR user = 'x'
		s.readValue(k, skipBlanks(rest[strings.IndexByte(rest, '=')+1:]), false)
	case k.rank == strong && isLast && s.syntax == script && !k.inComment(): // git config github.token x
		s.readWord(k.atMost(weak), rest)
	case s.syntax != source || k.inComment():
		s.readSentence(k, rest)
	}
}
