package secret

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// A wordList is lower-case words with a space between them. As a constant it costs nothing at start.
type wordList string

func (l wordList) has(word string) bool {
	for rest := string(l); word != ""; {
		at := strings.Index(rest, word)
		if at < 0 {
			break
		}
		start, end := len(l)-len(rest)+at, at+len(word)
		if (start == 0 || l[start-1] == ' ') && (end == len(rest) || rest[end] == ' ') {
			return true
		}
		rest = rest[at+1:]
	}
	return false
}

func (l wordList) hasAny(words []string) bool { return slices.ContainsFunc(words, l.has) }

// appendWords adds the words of a name or a phrase in lower case: "myAPIKey_2" has my, api and key.
func appendWords(words []string, text string) []string {
	inWord := func(i int) bool { return i < len(text) && (isLetter(text[i]) || text[i] >= utf8.RuneSelf) }
	for i := 0; i < len(text); i++ {
		if !inWord(i) {
			continue
		}
		start := i
		for inWord(i+1) && !startsHump(text, i+1) {
			i++
		}
		words = append(words, strings.ToLower(text[start:i+1]))
	}
	return words
}

// startsHump reports whether the capital at i starts a new word of a name in camel case.
func startsHump(text string, i int) bool {
	return isUpper(text[i]) && (!isUpper(text[i-1]) || i+1 < len(text) && isLetter(text[i+1]) && !isUpper(text[i+1]))
}

// lastWord returns the letters that end text, in lower case, whatever punctuation follows them.
func lastWord(text string) string {
	text = strings.TrimRight(text, " \t\"'`\\*:=>")
	start := len(text)
	for start > 0 && isLetter(text[start-1]) {
		start--
	}
	return strings.ToLower(text[start:])
}

func hasAnyPrefix(text string, prefixes ...string) bool { return prefixLength(text, prefixes...) > 0 }

// prefixLength measures the first of prefixes that text starts with, in either letter case.
func prefixLength(text string, prefixes ...string) int {
	for _, prefix := range prefixes {
		if len(text) >= len(prefix) && text[0]|0x20 == prefix[0]|0x20 && strings.EqualFold(text[:len(prefix)], prefix) {
			return len(prefix)
		}
	}
	return 0
}

func hasAnySuffix(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

func containsAnyOf(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// skipBlanks drops the spaces that text starts with, and a byte-order mark.
func skipBlanks(text string) string {
	if text == "" || text[0] > ' ' && text[0] < utf8.RuneSelf {
		return text
	}
	return strings.TrimLeft(text, " \t\u00A0\uFEFF")
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func isCapitals(text string) bool { return text == strings.ToUpper(text) }

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
