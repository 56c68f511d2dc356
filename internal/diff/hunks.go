package diff

import "github.com/bluekeyes/go-gitdiff/gitdiff"

const contextLines = 3

func hunks(before, after string) []*gitdiff.TextFragment {
	a, b := splitLines(before), splitLines(after)
	var fragments []*gitdiff.TextFragment
	for all := edits(a, b); len(all) > 0; {
		n := 1
		for n < len(all) && all[n].Start-all[n-1].End <= 2*contextLines {
			n++
		}
		fragments = append(fragments, hunk(a, b, all[:n]))
		all = all[n:]
	}
	return fragments
}

// hunk joins edits that lie close together, with their context.
func hunk(a, b []string, near []edit) *gitdiff.TextFragment {
	first, last := near[0], near[len(near)-1]
	leading, trailing := min(contextLines, first.Start), min(contextLines, len(a)-last.End)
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
