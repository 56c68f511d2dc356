package guard

import (
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// maxPrefilterStates bounds the time and memory that building a prefilter takes.
const maxPrefilterStates = 255

// A prefilter is an automaton that passes every text with a match, and few others, at one look-up a byte.
// It ignores assertions such as ^ and \b, and takes all characters outside ASCII for the same one.
type prefilter [][256]uint8 // the state that follows a state and a byte; 0 is the start

const passed = maxPrefilterStates

// newPrefilter is nil for a pattern that it could not narrow down.
func newPrefilter(prog *syntax.Prog) (f prefilter) {
	start := make([]byte, len(prog.Inst))
	if reach(prog, start, uint32(prog.Start)) { //nolint:gosec // an index into Inst
		return nil
	}
	states := []string{string(start)} // each marks the instructions that are waiting
	for i := 0; i < len(states); i++ {
		var row [256]uint8
		for c := range rune(utf8.RuneSelf + 1) {
			next, matched := advance(prog, states[i], slices.Clone(start), c)
			to := slices.Index(states, next)
			switch {
			case matched:
				to = passed
			case to < 0 && len(states) == maxPrefilterStates:
				return nil
			case to < 0:
				to, states = len(states), append(states, next)
			}
			row[c] = uint8(to) //nolint:gosec // at most passed
		}
		other := row[utf8.RuneSelf]
		for c := utf8.RuneSelf; c < len(row); c++ {
			if row[c] = other; !utf8.RuneStart(byte(c)) {
				row[c] = uint8(i)
			}
		}
		row['\n'] = 0
		f = append(f, row)
	}
	return f
}

// advance adds to next what follows a state on c, where utf8.RuneSelf is any character outside ASCII.
func advance(prog *syntax.Prog, state string, next []byte, c rune) (_ string, matched bool) {
	for pc := range len(state) {
		inst := &prog.Inst[pc]
		if state[pc] == 0 || len(inst.Rune) == 0 {
			continue
		}
		// Of the ASCII letters only k and s have twins outside it.
		if inst.MatchRune(c) || c == utf8.RuneSelf && (slices.Max(inst.Rune) >= c || inst.MatchRune('\u212A') || inst.MatchRune('ſ')) {
			matched = reach(prog, next, inst.Out) || matched
		}
	}
	return string(next), matched
}

// reach marks the instructions that pc leads to without reading, and reports whether one ends a match.
func reach(prog *syntax.Prog, marks []byte, pc uint32) bool {
	if marks[pc] != 0 {
		return false
	}
	marks[pc] = 1
	switch inst := prog.Inst[pc]; inst.Op { //nolint:exhaustive // the others read a character, or fail
	case syntax.InstAlt, syntax.InstAltMatch:
		return reach(prog, marks, inst.Out) || reach(prog, marks, inst.Arg)
	case syntax.InstCapture, syntax.InstEmptyWidth, syntax.InstNop:
		return reach(prog, marks, inst.Out)
	default:
		return inst.Op == syntax.InstMatch
	}
}

// passes is false only for UTF-8 text in which no line has a match.
func (f prefilter) passes(text []byte) bool {
	var state uint8
	for i := 0; f != nil && i < len(text); i++ {
		if state = f[state][text[i]]; state == passed {
			return true
		}
	}
	return f == nil
}
