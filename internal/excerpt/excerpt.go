// Package excerpt decides how much of a change a reader is shown.
//
// An excerpt is a patch that git applies, with two exceptions, each of which a note announces:
// a few changed words in a long line are marked (see diff.MarkWords), and a notebook is shown as
// its cells' source. Tight is the least that shows every edit. Wide adds what a reviewer would
// otherwise look up: the function or section around each edit, or all of a short file.
package excerpt

import (
	"iter"
	"strings"

	"github.com/zeebo/xxh3"

	"hypervigilant/internal/change"
	"hypervigilant/internal/diff"
	"hypervigilant/internal/display"
	"hypervigilant/internal/outline"
)

const maxTitle = 80

var (
	shortFile = outline.Bound{Lines: 40, Bytes: 2000}
	// nearLines is what stands on each side of an edit in any case. The first line does even if it is longer.
	nearLines = outline.Bound{Lines: 3, Bytes: 2 * diff.LongLine}
)

// Excerpt is one change, ready to be shown.
type Excerpt struct {
	comparison *diff.Comparison
	old, new   outline.Outline
	path       string
	isNotebook bool
}

// Of compares the two sides of c. Mask is as for diff.Compare, but never nil.
func Of(c change.Change, mask func(path, text string) string) *Excerpt {
	cells, isNotebook := asCells(c)
	d := diff.Compare(cells, alsoAsCode(mask))
	if isNotebook {
		d.Note(notebookNote(cells))
	}
	d.MarkWords()
	return &Excerpt{d, outline.Of(c.Path, d.Old), outline.Of(c.Path, d.New), c.Path, isNotebook}
}

// Split is diff.Split for what an excerpt shows.
func Split(c change.Change, size int, mask func(path, text string) string) iter.Seq[change.Change] {
	cells, _ := asCells(c)
	return diff.Split(cells, size, alsoAsCode(mask))
}

// Exact is a tight excerpt that leaves out no part of the file's change. It is for a person who must approve a write.
func Exact(c change.Change, mask func(path, text string) string) string {
	d := diff.Compare(c, mask)
	d.MarkWords()
	return d.File(func(e diff.Edit) diff.Context { return near(d.New, e) }).Text
}

// Tight shows each edit with a few lines around it.
func (x *Excerpt) Tight() diff.File {
	return x.file(func(e diff.Edit) diff.Context {
		_, after := x.blocks(e)
		return x.titled(near(x.comparison.New, e), after.Head)
	})
}

// A Passage identifies the text of a function or a section.
type Passage uint32

// Wide shows what encloses each edit, unless the reader knows that passage as it was before.
// It also returns the passages that the reader knows afterwards.
func (x *Excerpt) Wide(knows func(Passage) bool) (file diff.File, known []Passage) {
	d := x.comparison
	isShort := shortFile.Fits(d.New)
	file = x.file(func(e diff.Edit) diff.Context {
		before, after := x.blocks(e)
		context, head := near(d.New, e), after.Head
		if isShort {
			before, after = outline.Block{To: len(d.Old)}, outline.Block{To: len(d.New)}
		}
		if !knows(passage(d.Old[before.From:before.To])) {
			context.From, context.To = min(context.From, after.From), max(context.To, after.To)
		}
		known = append(known, passage(d.New[after.From:after.To]))
		return x.titled(context, head)
	})
	return file, known
}

func (x *Excerpt) file(around func(diff.Edit) diff.Context) diff.File {
	file := x.comparison.File(around)
	file.Complete = file.Complete && !x.isNotebook
	return file
}

// blocks returns what encloses an edit in the old text and in the new.
func (x *Excerpt) blocks(e diff.Edit) (before, after outline.Block) {
	d := x.comparison
	before, after = enclosing(x.old, d.Old, e.Start, e.End), enclosing(x.new, d.New, e.ReplStart, e.ReplEnd)
	// Lines that were only added or only removed have no place of their own on the other side.
	switch {
	case e.Start == e.End && after.From < e.ReplStart:
		before = aroundGap(x.old, d.Old, e.Start)
	case e.ReplStart == e.ReplEnd && before.From < e.Start:
		after = aroundGap(x.new, d.New, e.ReplStart)
	case e.ReplStart == e.ReplEnd && before.To > e.End && e.ReplEnd < len(d.New):
		after = x.new.Around(e.ReplEnd)
	}
	return before, after
}

// enclosing joins the blocks of the first and the last of some lines that are not blank.
func enclosing(o outline.Outline, lines []string, from, to int) outline.Block {
	first, last := from, to-1
	for first < last && strings.TrimSpace(lines[first]) == "" {
		first++
	}
	for first < last && strings.TrimSpace(lines[last]) == "" {
		last--
	}
	if first > last {
		return outline.Block{From: from, To: to, Head: -1}
	}
	block := o.Around(first)
	if last >= block.To {
		block.To = o.Around(last).To
	}
	return block
}

// aroundGap returns the block of the last line before gap that is not blank.
func aroundGap(o outline.Outline, lines []string, gap int) outline.Block {
	from := max(0, gap-nearLines.Lines)
	for line := gap - 1; line >= from; line-- {
		if strings.TrimSpace(lines[line]) != "" {
			return o.Around(line)
		}
	}
	return outline.Block{From: gap, To: gap, Head: -1}
}

func near(lines []string, e diff.Edit) diff.Context {
	c := diff.Context{From: e.ReplStart - 1, To: e.ReplEnd + 1}
	for c.From > 0 && nearLines.Fits(lines[c.From-1:e.ReplStart]) {
		c.From--
	}
	for c.To < len(lines) && nearLines.Fits(lines[e.ReplEnd:c.To+1]) {
		c.To++
	}
	return c
}

// titled names a function or section whose head the context does not show.
func (x *Excerpt) titled(c diff.Context, head int) diff.Context {
	if c.Numbered = true; 0 <= head && head < c.From {
		c.Title = display.ClipLine(x.comparison.New[head], maxTitle)
	}
	return c
}

func passage(lines []string) Passage {
	var sum uint64
	for _, line := range lines {
		sum = xxh3.HashStringSeed(line, sum)
	}
	return Passage(sum)
}
