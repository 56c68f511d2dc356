package outline

import (
	"slices"
	"strings"
	"unicode"
)

// maxScanned is how many lines are searched for the start or the end of a statement.
const maxScanned = 500

var (
	maxFunction = Bound{Lines: 100, Bytes: 5000}

	remarkStarts = []string{"//", "#", "/*", "* ", "*/", "-- ", ";;", "@", "<!--"}
	// joiners carry on the statement above them.
	joiners = []string{"end", "else", "elif", "elsif", "except", "finally", "catch", "rescue", "ensure", "where", "fi", "done", "esac"}
	// containers hold functions, and so are not one.
	containers = []string{"class", "impl", "trait", "namespace", "module", "mod", "object", "extension", "defmodule", "describe"}
	modifiers  = []string{"public", "private", "protected", "internal", "static", "final", "abstract", "sealed", "partial",
		"open", "data", "export", "default", "pub", "crate", "unsafe"}
)

// code is read as nested statements: a line, the deeper ones below it, and what closes them.
type code []string

// Around climbs from the line's own statement to the outermost one that is no container.
func (c code) Around(line int) Block {
	found := Block{From: line, To: line + 1, Head: -1}
	for line < len(c)-1 && isRemark(c[line]) && !isBlank(c[line+1]) && line-found.From < maxFunction.Lines {
		line++ // a comment belongs to what follows it
	}
	for head := c.headAbove(line, indent(c[line])); head >= 0; head = c.headAbove(head, indent(c[head])-1) {
		if isContainer(c[head]) {
			break
		}
		found.Head = head
		if from, to := c.start(head), c.end(head); maxFunction.Fits(c[from:to]) {
			found.From, found.To = min(from, found.From), max(to, found.To)
		}
	}
	return found
}

// headAbove finds the nearest line, from line upward, that begins a statement no deeper than depth. It may be -1.
func (c code) headAbove(line, depth int) int {
	for i := line; depth >= 0 && i >= max(0, line-maxScanned); i-- {
		if indent(c[i]) <= depth && !isBlank(c[i]) && !isRemark(c[i]) && !continues(c[i]) {
			return i
		}
	}
	return -1
}

// start takes in the comments and decorators above a head.
func (c code) start(head int) int {
	from := head
	if head > 1 && isBlank(c[head-1]) && strings.TrimSpace(c[head-2]) == "*/" {
		from-- // some styles leave a line between a function and its comment
	}
	for from > 0 && isRemark(c[from-1]) && head-from < maxFunction.Lines/4 {
		from--
	}
	return from
}

func (c code) end(head int) int {
	to, depth := head+1, indent(c[head])
	for i := to; i < min(len(c), head+maxScanned) && to-head <= maxFunction.Lines; i++ {
		switch deep := indent(c[i]); {
		case isBlank(c[i]), isRemark(c[i]):
		case deep > depth, deep == depth && continues(c[i]):
			to = i + 1
		default:
			return to
		}
	}
	return to
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// isRemark reports a comment, a decorator or a line for a preprocessor.
func isRemark(line string) bool {
	line = strings.TrimSpace(line)
	return line == "*" || slices.ContainsFunc(remarkStarts, func(start string) bool { return strings.HasPrefix(line, start) })
}

func continues(line string) bool {
	line = strings.TrimSpace(line)
	word, _ := firstWord(line)
	return strings.IndexAny(line, "{})]`") == 0 || strings.HasPrefix(line, "</") || slices.Contains(joiners, word) && strings.HasPrefix(line, word)
}

func isContainer(line string) bool {
	word, rest := firstWord(line)
	for slices.Contains(modifiers, word) {
		word, rest = firstWord(rest)
	}
	return slices.Contains(containers, word) && !strings.HasPrefix(strings.TrimSpace(rest), "=") && strings.IndexAny(rest, " <(") == 0
}

func firstWord(text string) (word, rest string) {
	text = strings.TrimLeftFunc(text, func(r rune) bool { return !isWordPart(r) })
	rest = strings.TrimLeftFunc(text, isWordPart)
	return text[:len(text)-len(rest)], rest
}

func isWordPart(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
