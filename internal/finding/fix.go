package finding

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"hypervigilant/internal/diff"
	"hypervigilant/internal/secret"
	"hypervigilant/internal/store"
)

// maxFixBytes bounds a stored fix, which each message of a review repeats.
const maxFixBytes = 2000

// Lines are those that the finding's Fix replaces.
func (l Located) Lines() diff.Lines {
	return diff.Lines{First: l.Line, Count: l.LastLine() - l.Line + 1}
}

// Fits reports whether a version of the finding's file holds the reported lines just where l has them.
// The file may have been saved since l was located.
func (tr *Tracker) Fits(l Located, file []byte) bool {
	return hash(tr.view(Tree{}).read(l.Path, file).join(l.Lines())) == l.Places[0].Exact
}

// fixFor makes whole lines of a report's fix. A model that quotes a few words, or a line without its
// indentation, often gives a fix for just that much.
func (tr *Tracker) fixFor(f *store.Finding, lines string, r report) (string, error) {
	fix := strings.TrimRight(diff.WithLF(r.Fix), "\n")
	if !strings.Contains(lines, "```") {
		fix = unfenced(fix)
	}
	quote := strings.TrimSpace(diff.WithLF(r.Quote))
	before, after, exact := strings.Cut(lines, quote)
	isPart := quote != "" && !slices.Contains(readings(r.Quote), squeeze(lines)) && r.EndLine <= r.Line
	keeps := func(rest string, has func(string, string) bool) bool {
		return squeeze(rest) != "" && has(squeeze(fix), squeeze(rest))
	}
	indent := lines[:len(lines)-len(strings.TrimLeft(lines, " \t"))]
	switch isForPart := isPart && distance(len(fix), len(quote)) < distance(len(fix), len(strings.TrimSpace(lines))); {
	case isForPart && (!exact || strings.Count(lines, quote) > 1):
		return "", errors.New("quote whole lines, and give all that replaces them")
	case isForPart && !keeps(before, strings.HasPrefix) && !keeps(after, strings.HasSuffix):
		fix = before + strings.TrimSpace(fix) + after
	case len(lines) > diff.LongLine && !strings.Contains(lines, "\n") && len(fix) < len(lines)/2 && (quote == "" || isPart):
		return "", errors.New("it would replace all of a long line; quote just the words that it replaces")
	case fix == strings.TrimLeft(fix, " \t") && !strings.Contains(fix, "\n") && fix != strings.TrimSpace(lines):
		fix = indent + fix
	case fix == strings.TrimLeft(fix, " \t") && quote != "" && r.Quote == strings.TrimLeft(r.Quote, " \t") && indent != "":
		return "", errors.New("give its lines with their indentation")
	}
	switch {
	case f.Removed:
		return "", errors.New("those lines are no longer there")
	case strings.EqualFold(path.Ext(f.Path), ".ipynb"):
		return "", errors.New("a notebook's lines are JSON, and not the source that you saw")
	case len(fix) > maxFixBytes:
		return "", fmt.Errorf("it is longer than %d bytes", maxFixBytes)
	case secret.HoldsMask(tr.secrets.Mask(f.Path, fix)) || secret.HoldsMask(tr.secrets.Mask("", fix)):
		return "", errors.New("it holds a secret, or the mask of one")
	case secret.HoldsMask(lines):
		return "", errors.New("those lines hold a secret, which it would overwrite")
	case fix == lines:
		return "", errors.New("it changes nothing")
	}
	return fix, nil
}
