package main

import (
	"slices"
	"strings"

	"hypervigilant/demo/internal/patch"
	"hypervigilant/internal/diff"
)

// marks is where the agent has been since the last save, as lines counted from 1.
type marks struct {
	Revised []int `json:"revised,omitempty"` // it wrote these
	Cut     []int `json:"cut,omitempty"`     // it removed what stood above these
}

// with adds the lines of the agent's patch, where text really holds them.
func (m marks) with(text string, added, removed []patch.Line) marks {
	m = marks{slices.Clone(m.Revised), slices.Clone(m.Cut)}
	lines := strings.Split(text, "\n")
	for _, line := range added {
		if line.Number <= len(lines) && lines[line.Number-1] == line.Text {
			m.Revised = append(m.Revised, line.Number)
		}
	}
	for _, line := range removed {
		if number := max(1, min(line.Number, len(lines))); !slices.Contains(m.Revised, number) && !slices.Contains(m.Cut, number) {
			m.Cut = append(m.Cut, number)
		}
	}
	return m
}

// follow takes the marks from one text to the next, and drops those whose line was changed.
func (m marks) follow(before, after string) marks {
	if len(m.Revised)+len(m.Cut) == 0 || before == after {
		return m
	}
	oldLines, newLines := strings.Split(before, "\n"), strings.Split(after, "\n")
	edits := diff.CompareLines(oldLines, newLines)
	survivors := func(numbers []int) (kept []int) {
		for _, number := range numbers {
			if now := edits.Map(diff.Lines{First: number, Count: 1}); now.Count == 1 && newLines[now.First-1] == oldLines[number-1] {
				kept = append(kept, now.First)
			}
		}
		return kept
	}
	return marks{survivors(m.Revised), survivors(m.Cut)}
}
