package inbox

import (
	"strings"

	"hypervigilant/engine"
	"hypervigilant/internal/diff"
)

const (
	contextLines = 3
	shortListing = 60   // rows of a file in a list
	wholeListing = 2000 // rows of a file that is asked for
	wholeDiffs   = 50   // files
)

// listing is numbered lines of a file: an excerpt, or a diff.
type listing struct {
	Rows           []row
	More           int // rows that are left out
	Added, Removed int

	syntax *syntax
	limit  int
}

// row is one line. Its kind is a class of the style sheet: "", "marked", "added", "removed" or "gap".
type row struct {
	Kind     string
	Old, New int // 0 where the line has no number
	Spans    []span
}

func (l *listing) isFull() bool { return len(l.Rows) >= l.limit }

func (l *listing) add(kind string, oldNumber, newNumber int, text string, changed []stretch) {
	if l.isFull() {
		l.More++
	} else {
		l.Rows = append(l.Rows, row{kind, oldNumber, newNumber, spans(text, l.syntax, changed)})
	}
}

// excerpt marks some lines among their neighbours.
func excerpt(path string, lines []string, marked diff.Lines) listing {
	l := listing{syntax: syntaxOf(path), limit: shortListing}
	for n := max(marked.First-contextLines, 1); n <= min(marked.Last()+contextLines, len(lines)); n++ {
		kind := ""
		if marked.First <= n && n <= marked.Last() {
			kind = "marked"
		}
		l.add(kind, 0, n, lines[n-1], nil)
	}
	return l
}

// quoted shows lines that are no longer in their file.
func quoted(path, quote string) listing {
	l := listing{syntax: syntaxOf(path), limit: shortListing}
	for line := range strings.Lines(quote) {
		l.add("marked", 0, 0, strings.TrimRight(line, "\r\n"), nil)
	}
	return l
}

// compare is a unified diff, with the changed words marked where a line takes the place of another.
func compare(path string, before, after []string, limit int) listing {
	l := listing{syntax: syntaxOf(path), limit: limit}
	edits := diff.CompareLines(before, after)
	shown := 0 // the last line of after that has a row
	for i, e := range edits {
		from := max(e.New.First-contextLines, shown+1)
		if i > 0 && from > shown+1 {
			l.add("gap", 0, 0, "", nil)
		}
		for n := from; n < e.New.First; n++ {
			l.add("", n-e.New.First+e.Old.First, n, after[n-1], nil)
		}
		l.addEdit(e, before[e.Old.First-1:e.Old.Last()], after[e.New.First-1:e.New.Last()])
		if shown = min(e.New.Last()+contextLines, len(after)); i+1 < len(edits) {
			shown = min(shown, edits[i+1].New.First-1)
		}
		for n := e.New.Last() + 1; n <= shown; n++ {
			l.add("", n-e.New.Last()+e.Old.Last(), n, after[n-1], nil)
		}
	}
	return l
}

func (l *listing) addEdit(e diff.LineEdit, removed, added []string) {
	l.Removed, l.Added = l.Removed+len(removed), l.Added+len(added)
	gone, come := make([][]stretch, len(removed)), make([][]stretch, len(added))
	if !l.isFull() {
		gone, come = changedWords(removed, added)
	}
	for i, line := range removed {
		l.add("removed", e.Old.First+i, 0, line, gone[i])
	}
	for i, line := range added {
		l.add("added", 0, e.New.First+i, line, come[i])
	}
}

// diffs is the changes to some files.
type diffs struct {
	Files []fileDiff
	More  int // files that are left out
}

type fileDiff struct {
	engine.FileChange
	Listing listing
}

func diffsOf(changes []engine.FileChange, whole bool) diffs {
	files, rows := shownDiffs, shortListing
	if whole {
		files, rows = wholeDiffs, wholeListing
	}
	d := diffs{More: max(len(changes)-files, 0)}
	for _, c := range changes[:len(changes)-d.More] {
		d.Files = append(d.Files, fileDiff{c, compare(c.Path, c.Before, c.After, rows)})
	}
	return d
}
