package main

import (
	"slices"
	"strings"

	"hypervigilant/internal/diff"
)

func lines(text string) []string { return slices.Collect(strings.Lines(text)) }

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
