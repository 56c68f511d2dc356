package diff

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

const (
	contextLines = 3
	// countable is how many lines a reader can count from a hunk's header without a slip.
	countable = 10
	// maxNumbered bounds the edits whose line numbers a hunk's header gives.
	maxNumbered = 8
)

// Context is the new lines [From, To) that are shown for an edit. They may reach past the file's ends.
// Git wants at least one line on each side.
type Context struct {
	From, To int
	Title    string // names what the edit lies in
	Numbered bool   // a long hunk's header says on which lines its edits stand
}

// group is the edits of one hunk.
type group struct {
	Context
	first, end int // in Comparison.Edits
}

// hunks joins the edits whose contexts touch.
func (d *Comparison) hunks(around func(Edit) Context) (fragments []*gitdiff.TextFragment) {
	var groups []group
	for i, e := range d.Edits {
		g := group{around(e), i, i + 1}
		for n := len(groups) - 1; n >= 0 && groups[n].To >= g.From; n-- {
			earlier := groups[n]
			g.From, g.To, g.Title, g.first = min(g.From, earlier.From), max(g.To, earlier.To), cmp.Or(earlier.Title, g.Title), earlier.first
			groups = groups[:n]
		}
		groups = append(groups, g)
	}
	for _, g := range groups {
		near := d.Edits[g.first:g.end]
		f := hunk(d.Old, d.New, near, max(g.From, 0), min(g.To, len(d.New)))
		if f.Comment = g.Title; g.Numbered && f.NewLines > countable && f.OldLines > 0 {
			f.Comment = strings.TrimSpace(g.Title + " " + numbers(near))
		}
		fragments = append(fragments, f)
	}
	return fragments
}

// numbers says on which of the new lines some edits stand.
func numbers(near []Edit) string {
	var all []string
	for _, e := range near[:min(len(near), maxNumbered)] {
		switch e.ReplEnd - e.ReplStart {
		case 0:
			all = append(all, "before "+strconv.Itoa(e.ReplStart+1))
		case 1:
			all = append(all, strconv.Itoa(e.ReplEnd))
		default:
			all = append(all, fmt.Sprintf("%d-%d", e.ReplStart+1, e.ReplEnd))
		}
	}
	if len(near) > maxNumbered {
		all = append(all, "and more")
	}
	return "(changed lines: " + strings.Join(all, ", ") + ")"
}

// hunk shows the new lines [from, to), which hold the edits.
func hunk(a, b []string, near []Edit, from, to int) *gitdiff.TextFragment {
	first, last := near[0], near[len(near)-1]
	leading, trailing := first.ReplStart-from, to-last.ReplEnd
	f := &gitdiff.TextFragment{LeadingContext: int64(leading), TrailingContext: int64(trailing)}
	f.OldPosition, f.OldLines = span(first.Start-leading, last.End+trailing)
	f.NewPosition, f.NewLines = span(first.ReplStart-leading, last.ReplEnd+trailing)
	f.Lines = make([]gitdiff.Line, 0, f.OldLines+f.NewLines)
	add := func(op gitdiff.LineOp, lines []string) int64 {
		for _, line := range lines {
			f.Lines = append(f.Lines, gitdiff.Line{Op: op, Line: line})
		}
		return int64(len(lines))
	}
	done := first.Start - leading
	for _, e := range near {
		add(gitdiff.OpContext, a[done:e.Start])
		f.LinesDeleted += add(gitdiff.OpDelete, a[e.Start:e.End])
		f.LinesAdded += add(gitdiff.OpAdd, b[e.ReplStart:e.ReplEnd])
		done = e.End
	}
	add(gitdiff.OpContext, a[done:done+trailing])
	return f
}

// span counts as a hunk header does: from 1, but an empty range names the line before it.
func span(start, end int) (position, lines int64) {
	if start == end {
		return int64(start), 0
	}
	return int64(start + 1), int64(end - start)
}
