package main

import (
	"slices"
	"strings"

	"hypervigilant/internal/diff"
)

func lines(text string) []string { return slices.Collect(strings.Lines(text)) }

// compare turns before into after, by the pieces that cut gives.
func compare(before, after string, cut func(string) []string) (all []diff.Splice) {
	a, b := cut(before), cut(after)
	starts := make([]int, len(a)+1)
	for i, piece := range a {
		starts[i+1] = starts[i] + len(piece)
	}
	for _, e := range diff.CompareLines(a, b) {
		all = append(all, diff.Splice{Start: starts[e.Old.First-1], End: starts[e.Old.Last()], New: strings.Join(b[e.New.First-1:e.New.Last()], "")})
	}
	return all
}

// joined makes one of the splices that only white space parts. Spaces and blank lines match by chance.
func joined(before string, splices []diff.Splice) (all []diff.Splice) {
	for _, s := range splices {
		if n := len(all) - 1; n >= 0 && strings.TrimSpace(before[all[n].End:s.Start]) == "" {
			all[n].New, all[n].End = all[n].New+before[all[n].End:s.Start]+s.New, s.End
		} else {
			all = append(all, s)
		}
	}
	return all
}
