package diff

import "sort"

// Lines is a run of lines, counted from 1. An empty run lies before its First line.
type Lines struct{ First, Count int }

// Last is the number of the run's last line.
func (l Lines) Last() int { return l.First + l.Count - 1 }

// Overlaps reports whether two runs share a line.
func (l Lines) Overlaps(other Lines) bool {
	return max(l.First, other.First) <= min(l.Last(), other.Last())
}

// A LineEdit puts the New lines of one text in the place of the Old lines of another.
type LineEdit struct{ Old, New Lines }

// LineEdits turn one text into another, from the top down.
type LineEdits []LineEdit

// CompareLines compares two texts that are already split into lines.
func CompareLines(before, after []string) (all LineEdits) {
	for _, e := range edits(before, after) {
		all = append(all, LineEdit{Lines{e.Start + 1, e.End - e.Start}, Lines{e.ReplStart + 1, e.ReplEnd - e.ReplStart}})
	}
	return all
}

// Map tells what has become of a run of the old text. It is empty if nothing took its place.
func (all LineEdits) Map(run Lines) Lines {
	first, _ := all.mapLine(run.First)
	if run.Count == 0 {
		return Lines{first, 0}
	}
	last, removed := all.mapLine(run.Last())
	if removed {
		last--
	}
	return Lines{first, last - first + 1}
}

// mapLine gives a line that was removed the number of the line after it.
func (all LineEdits) mapLine(line int) (now int, removed bool) {
	i := sort.Search(len(all), func(i int) bool { return all[i].Old.First > line }) - 1
	if i < 0 {
		return line, false
	}
	e := all[i]
	if line > e.Old.Last() {
		return line + e.New.Last() - e.Old.Last(), false
	}
	return e.New.First + max(0, min(line-e.Old.First, e.New.Count-1)), e.New.Count == 0
}
