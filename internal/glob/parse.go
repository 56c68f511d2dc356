package glob

import (
	"errors"
	"fmt"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"
)

const (
	maxLength       = 4096
	maxAlternatives = 1024
)

// parse turns a glob into one pattern for each of its alternatives. Its
// errors read on from the glob's name.
func parse(source string) ([]pattern, error) {
	source = norm.NFC.String(strings.TrimSpace(source))
	if err := checkSyntax(source); err != nil {
		return nil, err
	}
	var patterns []pattern
	for todo := []string{source}; len(todo) > 0; todo = todo[1:] {
		choices, err := openBraces(todo[0])
		if err != nil {
			return nil, err
		}
		if todo = append(todo, choices...); len(patterns)+len(todo)-1 > maxAlternatives {
			return nil, fmt.Errorf("has more than %d alternatives", maxAlternatives)
		}
		if choices != nil {
			continue
		}
		segments, err := split(todo[0])
		if err != nil {
			return nil, err
		}
		patterns = append(patterns, newPattern(segments))
	}
	return patterns, nil
}

// checkSyntax refuses what other glob dialects allow and would here match nothing.
func checkSyntax(source string) error {
	switch {
	case len(source) > maxLength:
		return fmt.Errorf("is longer than %d bytes", maxLength)
	case strings.Contains(source, "[:") && strings.Contains(source, ":]"):
		return errors.New("uses a POSIX class, which is not supported; write a range such as [0-9]")
	case !doublestar.ValidatePattern(source):
		return errors.New(`has an unclosed [ or {, or ends in \`)
	}
	var previous byte
	inGroup := false
	for i := 0; i < len(source); i = skip(source, i) {
		c := source[i]
		switch {
		case c == '\\' && !strings.ContainsRune(`[]{}()!@+?,|`, rune(source[i+1])):
			return errors.New(`has a backslash; separate folders with / on every system`)
		case c == '(' && strings.ContainsRune("@?+*!", rune(previous)):
			return fmt.Errorf(`uses the extglob %c(...), which is not supported; write {a,b}, or \( for a parenthesis`, previous)
		case c == '|' && inGroup:
			return errors.New("uses a group (a|b), which is not supported; write {a,b}")
		case c == '(' || c == ')':
			inGroup = c == '('
		}
		previous = c
	}
	if strings.HasPrefix(source, "!") {
		return errors.New("uses negation (!), which is not supported; list what to leave out under exclude")
	}
	return nil
}

// skip steps over the character, escape or class at i in a valid glob.
func skip(source string, i int) int {
	switch source[i] {
	case '\\':
		return i + 2
	case '[':
		i++
		if i < len(source) && (source[i] == '!' || source[i] == '^') {
			i++
		}
		for first := i; i < len(source) && (source[i] != ']' || i == first); i++ {
			if source[i] == '\\' {
				i++
			}
		}
	}
	return i + 1
}

// openBraces spells source once for each choice in its first braces; nil if it has none.
func openBraces(source string) ([]string, error) {
	var choices []string
	open, start, depth := 0, 0, 0
	for i := 0; i < len(source); i = skip(source, i) {
		switch c := source[i]; {
		case c == '{':
			if depth++; depth == 1 {
				open, start = i, i+1
			}
		case c == ',' && depth == 1:
			choices, start = append(choices, source[start:i]), i+1
		case c == '}' && depth > 1:
			depth--
		case c == '}' && depth == 1:
			if choices == nil && strings.Contains(source[start:i], "..") {
				return nil, errors.New("uses a range {a..b}, which is not supported; write [1-3] or {1,2,3}")
			}
			choices = append(choices, source[start:i])
			for n, choice := range choices {
				choices[n] = source[:open] + choice + source[i+1:]
			}
			return choices, nil
		}
	}
	return nil, nil
}

// split cuts a glob without braces into its segments.
func split(source string) ([]string, error) {
	switch {
	case source == "":
		return nil, errors.New("is empty")
	case strings.HasPrefix(source, "/"), strings.HasPrefix(source, "~/"), strings.Index(source, ":/") == 1:
		return nil, errors.New("is absolute; write it relative to the project root")
	case strings.HasSuffix(source, "/") || !strings.ContainsAny(source, wildcards):
		source += "/" + anyDepth
	}
	var segments []string
	for segment := range strings.SplitSeq(source, "/") {
		repeated := segment == anyDepth && len(segments) > 0 && segments[len(segments)-1] == anyDepth
		switch {
		case segment == "" || segment == "." || repeated:
		case segment == "..":
			return nil, errors.New("has ..; write it relative to the project root, and stay inside")
		case segment != anyDepth && strings.Contains(segment, anyDepth):
			return nil, errors.New("has ** beside other text; write **/*.md for any depth, or *.md for one folder")
		case !doublestar.ValidatePattern(segment):
			return nil, errors.New("has a / inside [...]")
		default:
			segments = append(segments, segment)
		}
	}
	if len(segments) > maxSegments {
		return nil, fmt.Errorf("is more than %d folders deep", maxSegments)
	}
	return segments, nil
}
