// Package glob matches slash-separated project paths against sets of globs.
// Wildcards match dot files, and names compare in NFC.
package glob

import (
	"encoding/json"
	"fmt"
	"slices"

	"golang.org/x/text/unicode/norm"
)

// Set is a list of globs, any of which may match. The zero Set matches nothing.
type Set struct {
	sources  []string
	patterns []pattern
	also     []Set // each must match too
}

// Compile checks and prepares globs. "./x" is "x"; "x/", and a plain name
// without wildcards, also stand for everything under x.
// A path matches only if it also matches a glob of each further list.
func Compile(globs []string, also ...[]string) (Set, error) {
	set := Set{sources: slices.Clone(globs)}
	for _, list := range also {
		other, err := Compile(list)
		if err != nil {
			return Set{}, err
		}
		set.also = append(set.also, other)
	}
	for _, source := range globs {
		patterns, err := parse(source)
		if err != nil {
			return Set{}, fmt.Errorf("glob %q %w", source, err)
		}
		set.patterns = append(set.patterns, patterns...)
	}
	return set, nil
}

// MustCompile is Compile for globs that are part of the program.
func MustCompile(globs ...string) Set {
	set, err := Compile(globs)
	if err != nil {
		panic(err)
	}
	return set
}

// Patterns returns the globs as they were written.
func (s Set) Patterns() []string { return append([]string{}, s.sources...) }

// Also returns the further lists that Compile was given.
func (s Set) Also() (lists [][]string) {
	for _, other := range s.also {
		lists = append(lists, other.Patterns())
	}
	return lists
}

// MarshalJSON writes the globs as they were written.
func (s Set) MarshalJSON() ([]byte, error) { return json.Marshal(s.Patterns()) }

// Match reports whether any glob matches path.
func (s Set) Match(path string) bool { return s.some(path, (*pattern).match) }

// MayMatchUnder is false only when no path below dir can match. The root is "" or ".".
func (s Set) MayMatchUnder(dir string) bool { return s.some(dir, (*pattern).mayMatchUnder) }

// MatchesAllUnder is true only when every path below dir matches. The root is "" or ".".
func (s Set) MatchesAllUnder(dir string) bool { return s.some(dir, (*pattern).matchesAllUnder) }

func (s Set) some(path string, test func(*pattern, string) bool) bool {
	if len(s.patterns) == 0 {
		return false
	}
	for _, other := range s.also {
		if !other.some(path, test) {
			return false
		}
	}
	path = norm.NFC.String(path)
	for i := range s.patterns {
		if test(&s.patterns[i], path) {
			return true
		}
	}
	return false
}
