package main

import (
	"cmp"
	"slices"
	"strings"

	"hypervigilant/internal/diff"
)

// overlap is some lines that the draft and the file have changed in ways that exclude each other.
type overlap struct {
	Draft string `json:"draft"`
	File  string `json:"file"`
}

// merged has the changes of both sides. Its two texts differ only in the overlaps.
type merged struct {
	withDraft, withFile string
	overlaps            []overlap
}

// edit is a change to the base that one side has made, or both.
type edit struct {
	diff.Splice
	inDraft, inFile bool
}

func (e edit) isInsertion() bool { return e.Start == e.End }

// merge compares by lines, and by words where both sides have changed the same lines.
func merge(base, draft, file string) merged {
	base, draft, file = base+"\n", draft+"\n", file+"\n" // so that the last line is like the others
	var m merger
	m.walk(base, bothSides(base, draft, file, lines), func(e edit) (int, int) { return e.Start, e.End }, m.mergeLines)
	return merged{strings.TrimSuffix(m.withDraft.String(), "\n"), strings.TrimSuffix(m.withFile.String(), "\n"), m.overlaps}
}

type merger struct {
	withDraft, withFile strings.Builder
	overlaps            []overlap
}

func (m *merger) add(text string) { m.offer(text, text) }

func (m *merger) offer(draft, file string) {
	m.withDraft.WriteString(draft)
	m.withFile.WriteString(file)
	if draft != file {
		m.overlaps = append(m.overlaps, overlap{draft, file})
	}
}

// walk adds the text that no edit reaches. It hands each other stretch to resolve, with the edits counted from its start.
func (m *merger) walk(base string, edits []edit, reach func(edit) (start, end int), resolve func(string, []edit)) {
	done := 0
	for len(edits) > 0 {
		start, end := reach(edits[0])
		var near []edit
		for ; len(edits) > 0 && (near == nil || edits[0].Start < end); edits = edits[1:] {
			e := edits[0]
			_, further := reach(e)
			e.Start, e.End = e.Start-start, e.End-start
			near, end = append(near, e), max(end, further)
		}
		m.add(base[done:start])
		done = min(end, len(base))
		resolve(base[start:done], near)
	}
	m.add(base[done:])
}

func (m *merger) mergeLines(base string, edits []edit) {
	if len(edits) == 1 {
		m.add(edits[0].New)
		return
	}
	byWords := func(edits []edit) []edit {
		draft, file := sides(base, edits)
		return bothSides(base, draft, file, diff.Words)
	}
	words, added := byWords(edits), ""
	if clash(words) {
		// New lines are never up for a choice: an agent that moves a line adds it first, and then cuts the original.
		for _, e := range edits {
			if e.isInsertion() {
				added += e.New
			}
		}
		words = byWords(slices.DeleteFunc(edits, edit.isInsertion))
	}
	m.walk(base, words, func(e edit) (start, end int) {
		rest, _, _ := strings.Cut(base[e.End:], "\n")
		return strings.LastIndex(base[:e.Start], "\n") + 1, e.End + len(rest) + 1 // its whole lines
	}, m.mergeWords)
	m.add(added)
}

func (m *merger) mergeWords(base string, edits []edit) {
	if clash(edits) {
		m.offer(sides(base, edits))
	} else {
		m.add(apply(base, edits, func(edit) bool { return true }))
	}
}

func clash(edits []edit) bool {
	for i := 1; i < len(edits); i++ {
		a, b := edits[i-1], edits[i]
		// Words that continue a cut sentence would be left hanging, and two insertions at one place have no order.
		cannotTouch := a.New == "" || b.New == "" || a.isInsertion() && b.isInsertion()
		if b.Start < a.End || b.Start == a.End && cannotTouch {
			return true
		}
	}
	return false
}

// bothSides lists the edits from the top down.
func bothSides(base, draft, file string, cut func(string) []string) (all []edit) {
	for _, s := range joined(base, diff.SplicesBy(cut, base, draft)) {
		all = append(all, edit{Splice: s, inDraft: true})
	}
	for _, s := range joined(base, diff.SplicesBy(cut, base, file)) {
		all = append(all, edit{Splice: s, inFile: true})
	}
	slices.SortStableFunc(all, func(a, b edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	for i := 1; i < len(all); i++ {
		if all[i].Splice == all[i-1].Splice {
			all[i-1].inFile, all[i].inDraft = true, true
		}
	}
	return slices.Compact(all)
}

func sides(base string, edits []edit) (draft, file string) {
	return apply(base, edits, func(e edit) bool { return e.inDraft }), apply(base, edits, func(e edit) bool { return e.inFile })
}

func apply(base string, edits []edit, counts func(edit) bool) string {
	var text strings.Builder
	done := 0
	for _, e := range edits {
		if counts(e) {
			text.WriteString(base[done:e.Start] + e.New)
			done = e.End
		}
	}
	return text.String() + base[done:]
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

func lines(text string) []string { return slices.Collect(strings.Lines(text)) }
