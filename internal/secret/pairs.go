package secret

import "strings"

// This file knows XML elements, and pairs in which one field holds the key and another the value.

// readElement reads <password>x</password>, and reports whether the key names an element.
func (s *valueScanner) readElement(k key, rest string) bool {
	before := k.before
	if strings.HasSuffix(before, ":") { // a namespace
		before = strings.TrimRight(before[:len(before)-1], "abcdefghijklmnopqrstuvwxyz0123456789")
	}
	if !strings.HasSuffix(before, "<") || !hasAnyPrefix(rest, ">", " ") {
		return strings.HasSuffix(before, "</")
	}
	if end := strings.IndexByte(ahead(rest), '>'); end >= 0 && !strings.HasSuffix(rest[:end], "/") {
		s.readContent(k, rest[end+1:])
	}
	return true
}

// readContent reads an element's text. It must be closed, since <password> is also how usage text names an argument.
func (s *valueScanner) readContent(k key, rest string) bool {
	if rest = skipBlanks(rest); rest == "" {
		if s.syntax != source {
			s.followValue(k)
		}
		return false
	}
	mark := "</"
	if inner, ok := strings.CutPrefix(rest, "<![CDATA["); ok {
		rest, mark = inner, "]]>"
	}
	end := func(text string) int { return len(strings.TrimRight(text[:upTo(text, mark)], " \t")) }
	return s.take(rest, end, func(value string) bool { return len(value) < len(rest) && value[0] != '<' && k.rank.admits(value) })
}

// readNamed reads the value that goes with `name: DB_PASSWORD`, key="password" or <key>Password</key>.
// It reports whether the key stands in such a field.
func (s *valueScanner) readNamed(k key, rest string) bool {
	field := lastWord(k.before)
	isField := hasAnySuffix(field, "name", "key") && strings.ContainsAny(k.before[max(0, len(k.before)-4):], ":=>")
	isBlock := k.quoted && (field == "variable" || field == "type" && hasAnySuffix(k.before, `type="`))
	if !isField && !isBlock || hasAnyPrefix(skipBlanks(rest), ":", "=") {
		return false
	}
	if s.syntax != prose && s.readEarlierValue(k, rest) {
		return true
	}
	if hasAnyPrefix(rest, ">") && s.readContent(k, rest[1:]) || s.readValueField(k, rest) || strings.ContainsAny(ahead(rest), "}") ||
		strings.Contains(ahead(rest), "/>") || len(rest) > lookAhead {
		return true
	}
	left, depth := 4, indentOf(s.line)
	s.follow = func(line string) bool {
		rest := skipBlanks(line)
		startsNext := hasAnyPrefix(strings.TrimLeft(rest, `"'<`), "- ", "}", "{", "/", "name", "key", "valueFrom", "input", "add ")
		left--
		return !startsNext && indentOf(line) >= depth && !s.readValueField(k, rest) && left > 0
	}
	return true
}

// readEarlierValue reads a pair whose value stands before its name: on the same line, or on the one above.
func (s *valueScanner) readEarlierValue(k key, rest string) bool {
	if open := strings.LastIndexAny(k.before, "{<"); open >= 0 {
		pair := k.before[open:]
		return strings.Contains(pair, "value") && s.readValueField(k, s.line[strings.LastIndex(s.line[:len(s.line)-len(rest)], pair):])
	}
	if s.lineAt == 0 || len(s.line) > lookAhead || hasAnyPrefix(skipBlanks(s.line), "-") || strings.HasSuffix(s.line, ",") {
		return false
	}
	above := *s
	above.lineAt = strings.LastIndexByte(s.text[:s.lineAt-1], '\n') + 1
	above.line = strings.TrimRight(s.text[above.lineAt:s.lineAt], " \t\r\n")
	if !hasAnyPrefix(skipBlanks(above.line), "- value:", `"value":`) {
		return false
	}
	above.readValueField(k, above.line)
	s.found = above.found
	return true
}

// readValueField reads the first field named "value" in rest, before the pair's end, and reports whether there is one.
func (s *valueScanner) readValueField(k key, rest string) bool {
	near := ahead(rest)
	near = near[:upTo(near, "}", "/>")]
	for at := 0; at < len(near); at++ {
		n := prefixLength(near[at:], "value", "default", "<string", "ParameterValue")
		if n == 0 || at > 0 && isLetter(near[at-1]) && isLetter(near[at]) {
			continue
		}
		var after string
		after, k.quoted = afterKey(rest[at+n:])
		start := len(s.line) - len(rest) + at
		k.before = s.line[max(0, start-lookAhead):start]
		if hasAnyPrefix(after, ">") {
			s.readContent(k, after[1:])
			return true
		}
		if s.readAssignment(k, after) {
			return true
		}
	}
	return false
}

// findInManifests finds every value of a Kubernetes Secret, whatever its key. The kind may stand after the data.
func findInManifests(text string) []Span {
	const kind = "kind: Secret"
	if !strings.Contains(text, kind) {
		return nil
	}
	s := &valueScanner{syntax: settings}
	for document := range strings.SplitAfterSeq(text, "\n---") {
		isSecret := containsAnyOf(document+"\n", kind+"\n", kind+"\r", kind+" ")
		dataDepth, fieldDepth := -1, -1
		for line := range strings.Lines(document) {
			s.line = strings.TrimRight(line, " \t\r\n")
			rest, depth := skipBlanks(s.line), indentOf(line)
			switch {
			case !isSecret || rest == "" || rest[0] == '#':
			case rest == "data:" || rest == "stringData:":
				dataDepth, fieldDepth = depth, -1
			case dataDepth < 0 || depth <= dataDepth:
				dataDepth = -1
			default:
				if fieldDepth < 0 || depth <= fieldDepth {
					_, rest, _ = strings.Cut(rest, ":")
					fieldDepth, rest = depth, skipBlanks(rest)
				}
				if !s.readQuoted(key{rank: password, quoted: true}, rest) {
					s.take(rest, lineEnd, func(value string) bool { return isLiteral(strings.Trim(value, `"'`)) })
				}
			}
			s.lineAt += len(line)
		}
	}
	return s.found
}
