package diff

import "strings"

// A Splice puts New in the place of the bytes [Start, End) of a text.
type Splice struct {
	Start, End int
	New        string
}

// Splices turns before into after, with one splice for each line that takes the place of another.
func Splices(before, after string) (all []Splice) {
	a, b := splitLines(before), splitLines(after)
	at := starts(a)
	for _, e := range edits(a, b) {
		for ; e.Start < e.End && e.ReplStart < e.ReplEnd; e.Start, e.ReplStart = e.Start+1, e.ReplStart+1 {
			all = append(all, Splice{at[e.Start], at[e.Start+1], b[e.ReplStart]})
		}
		if e.Start < e.End || e.ReplStart < e.ReplEnd {
			all = append(all, Splice{at[e.Start], at[e.End], strings.Join(b[e.ReplStart:e.ReplEnd], "")})
		}
	}
	return all
}

// SplicesBy turns before into after, with one splice for each run of changed pieces. Cut must leave nothing out.
func SplicesBy(cut func(string) []string, before, after string) (all []Splice) {
	a, b := cut(before), cut(after)
	at := starts(a)
	for _, e := range edits(a, b) {
		all = append(all, Splice{at[e.Start], at[e.End], strings.Join(b[e.ReplStart:e.ReplEnd], "")})
	}
	return all
}

// starts lists the byte at which each piece of a text starts, and then where the last one ends.
func starts(pieces []string) []int {
	at := make([]int, len(pieces)+1)
	for i, piece := range pieces {
		at[i+1] = at[i] + len(piece)
	}
	return at
}
