package finding

import (
	"slices"
	"sort"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"hypervigilant/internal/diff"
)

// readings lists what a quote may stand for: itself, and its text without a fence, a patch's signs, marks or line numbers.
func readings(quote string) (all []string) {
	quote = strings.Trim(diff.WithLF(quote), "\n")
	strip := func(cut func(line string) string) string {
		var text strings.Builder
		for line := range strings.Lines(unfenced(quote)) {
			text.WriteString(cut(line))
		}
		return text.String()
	}
	unsigned := func(line string) string { return strings.TrimPrefix(strings.TrimPrefix(line, "+"), "-") }
	newSide := func(line string) string {
		if strings.HasPrefix(line, "-") {
			return ""
		}
		return unsigned(line)
	}
	unnumbered := func(line string) string { return strings.TrimLeft(strings.TrimLeft(line, " 0123456789"), ":|→\t") }
	for _, reading := range []string{quote, unfenced(quote), strip(newSide), strip(unsigned), strip(unnumbered),
		diff.Marked().ReplaceAllString(quote, "$1"), strings.Trim(quote, "`\"'.… ")} {
		if reading = squeeze(reading); reading != "" && !slices.Contains(all, reading) {
			all = append(all, reading)
		}
	}
	return all
}

func unfenced(text string) string {
	lines := strings.Split(text, "\n")
	if len(lines) < 3 || !strings.HasPrefix(lines[0], "```") || lines[len(lines)-1] != "```" {
		return text
	}
	return strings.Join(lines[1:len(lines)-1], "\n")
}

// squeeze drops what a model does not copy faithfully: white space, and the shape of quotation marks and dashes.
func squeeze(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return -1
		case strings.ContainsRune("‘’", r):
			return '\''
		case strings.ContainsRune("“”", r):
			return '"'
		case strings.ContainsRune("–—", r):
			return '-'
		}
		return r
	}, norm.NFC.String(text))
}

// quoted finds a squeezed quote. Of several matches it takes the one at the given line, else one of whole
// lines, else one in the changed lines, else the nearest.
func (t *fileText) quoted(quote string, line int, changed []diff.Lines) (best diff.Lines, ok bool) {
	var squeezed strings.Builder
	ends := make([]int, len(t.lines()))
	for i, text := range t.lines() {
		squeezed.WriteString(squeeze(text))
		ends[i] = squeezed.Len()
	}
	var bestRank []int
	for text, start := squeezed.String(), 0; ; {
		skipped := strings.Index(text[start:], quote)
		if skipped < 0 {
			return best, ok
		}
		start += skipped
		first, last := sort.SearchInts(ends, start+1), sort.SearchInts(ends, start+len(quote))
		run := diff.Lines{First: first + 1, Count: last - first + 1}
		isWholeLines := (start == 0 || first > 0 && ends[first-1] == start) && ends[last] == start+len(quote)
		rank := []int{unless(run.Overlaps(diff.Lines{First: line, Count: 1})), unless(isWholeLines), run.Count,
			unless(slices.ContainsFunc(changed, run.Overlaps)), distance(run.First, line)}
		if !ok || slices.Compare(rank, bestRank) < 0 {
			best, bestRank, ok = run, rank, true
		}
		start = ends[first] // a later match in the same line is no better
	}
}

// unless ranks what holds before what does not.
func unless(holds bool) int {
	if holds {
		return 0
	}
	return 1
}
