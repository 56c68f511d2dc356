package diff

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// Edit replaces the old lines [Start, End) by the new lines [ReplStart, ReplEnd), counted from 0.
type Edit = lcs.Diff

// splitLines keeps each line's ending.
func splitLines(text string) []string {
	return slices.AppendSeq(make([]string, 0, strings.Count(text, "\n")+1), strings.Lines(text))
}

// edits turns a into b. The library's search gives up after a hundred differences, which bounds
// its time; lines that both sides hold exactly once cut the job into pieces that it can finish.
func edits(a, b []string) []Edit {
	whole := trim(a, b, Edit{End: len(a), ReplEnd: len(b)})
	s := search{a: a, b: b}
	gap := whole
	for _, at := range anchors(a, b, whole) {
		gap.End, gap.ReplEnd = at.a, at.b
		s.within(gap)
		gap.Start, gap.ReplStart = at.a+1, at.b+1
	}
	gap.End, gap.ReplEnd = whole.End, whole.ReplEnd
	s.within(gap)
	return s.found
}

// trim narrows e to the lines between its common start and its common end.
func trim(a, b []string, e Edit) Edit {
	for e.Start < e.End && e.ReplStart < e.ReplEnd && a[e.Start] == b[e.ReplStart] {
		e.Start++
		e.ReplStart++
	}
	for e.Start < e.End && e.ReplStart < e.ReplEnd && a[e.End-1] == b[e.ReplEnd-1] {
		e.End--
		e.ReplEnd--
	}
	return e
}

// A search costs the square of its depth. Past maxEffort in all, pieces are replaced whole.
const (
	searchDepth = 100
	maxEffort   = 20_000_000
)

type search struct {
	a, b   []string
	found  []Edit
	effort int
}

func (s *search) within(gap Edit) {
	gap = trim(s.a, s.b, gap)
	removed, added := s.a[gap.Start:gap.End], s.b[gap.ReplStart:gap.ReplEnd]
	depth := min(len(removed)+len(added), searchDepth)
	if depth == 0 {
		return
	}
	if s.effort += depth * depth; len(removed) == 0 || len(added) == 0 || depth == 2 || s.effort > maxEffort {
		s.found = append(s.found, gap)
		return
	}
	for _, e := range lcs.DiffLines(removed, added) {
		s.found = append(s.found, Edit{
			Start: gap.Start + e.Start, End: gap.Start + e.End,
			ReplStart: gap.ReplStart + e.ReplStart, ReplEnd: gap.ReplStart + e.ReplEnd,
		})
	}
}

type anchor struct{ a, b int }

// anchors finds the longest series of lines that stand once, and in the same order, on both sides of e.
func anchors(a, b []string, e Edit) []anchor {
	const absent, repeated = -1, -2
	if e.Start == e.End || e.ReplStart == e.ReplEnd {
		return nil
	}
	first := make(map[string]int, min(e.End-e.Start, 1<<15))
	partner := make([]int, e.End-e.Start)
	for i, line := range a[e.Start:e.End] {
		if earlier, seen := first[line]; seen {
			partner[earlier], partner[i] = repeated, repeated
		} else {
			first[line], partner[i] = i, absent
		}
	}
	for j := e.ReplStart; j < e.ReplEnd; j++ {
		if i, seen := first[b[j]]; seen && partner[i] == absent {
			partner[i] = j
		} else if seen {
			partner[i] = repeated
		}
	}
	var unique []anchor
	for i, j := range partner {
		if j >= 0 {
			unique = append(unique, anchor{e.Start + i, j})
		}
	}
	return longestRising(unique)
}

// longestRising is patience sorting by b.
func longestRising(all []anchor) []anchor {
	var tops []int
	pile := make([]int, len(all))
	for i, at := range all {
		pile[i], _ = slices.BinarySearch(tops, at.b)
		if pile[i] == len(tops) {
			tops = append(tops, 0)
		}
		tops[pile[i]] = at.b
	}
	series := make([]anchor, len(tops))
	for i, want := len(all)-1, len(tops)-1; want >= 0; i-- {
		if pile[i] == want {
			series[want] = all[i]
			want--
		}
	}
	return series
}
