package engine

import (
	"context"
	"slices"
	"sync"

	"hypervigilant/internal/change"
	"hypervigilant/internal/diff"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/secret"
	"hypervigilant/internal/store"
)

// InBuffer follows a file's findings, as the last List had them, into a text that may not be saved.
func (ed *Editor) InBuffer(ctx context.Context, file File, text string) (found []finding.Located, err error) {
	ed.mu.Lock()
	listed, listedIn := ed.listed[file], ed.listedIn[file]
	ed.mu.Unlock()
	if len(listed) == 0 {
		return nil, nil
	}
	buffer := []byte(text)
	lines := linesOf(diff.Decode(buffer))
	// To be like the file is not enough: another program may have saved that since the listing.
	if found = slices.Clone(listed); listedIn == nil || !slices.Equal(listedIn, lines) {
		// To the tracker, the unsaved edits are a change like any other.
		edit := change.Change{Path: file.Path, Old: change.NewVersion(file.read()), New: change.NewVersion(buffer)}
		if err := ed.reading(ctx, func(st *store.Store) error {
			found, err = ed.tracker(st).Open(finding.Tree{Changes: []change.Change{edit}})
			return err
		}); err != nil {
			return nil, err
		}
	}
	found = slices.DeleteFunc(found, func(l finding.Located) bool {
		return l.Path != file.Path || !slices.ContainsFunc(listed, func(was finding.Located) bool { return was.ID == l.ID })
	})
	ed.mu.Lock()
	defer ed.mu.Unlock()
	ed.traces[file] = ed.traces[file].carry(found, lines)
	return slices.DeleteFunc(found, func(l finding.Located) bool { return holdsFix(l, ed.applied[l.ID], lines) }), nil
}

// CanFix reports whether a finding from InBuffer has a fix that can take the place of its lines in that text.
func (ed *Editor) CanFix(l finding.Located, text string) bool {
	if l.Fix == "" || l.Line == 0 || l.Removed || secret.HoldsMask(l.Fix) || change.IsBinary([]byte(text)) {
		return false
	}
	// Fits needs no store.
	return ed.tracker(nil).Fits(l, []byte(text)) && !holdsFix(l, l.Fix, linesOf(diff.Decode([]byte(text))))
}

// A trace is where a file's findings stood in the last text that was seen of it.
type trace struct {
	lines  []string
	places map[string]diff.Lines // by id
}

// carry corrects the findings whose own lines have been edited, and returns the new trace. In one diff from
// the saved file, such lines cannot be told from others that were typed beside them. Step by step they can.
func (t trace) carry(found []finding.Located, lines []string) trace {
	next := trace{lines, map[string]diff.Lines{}}
	edits := sync.OnceValue(func() diff.LineEdits { return diff.CompareLines(t.lines, lines) })
	for i := range found {
		l := &found[i]
		if was, known := t.places[l.ID]; known && l.Changed && l.Line > 0 {
			now := edits().Map(was)
			l.Line, l.EndLine = max(1, min(now.First, len(lines))), now.Last()
		}
		next.places[l.ID] = l.Lines()
	}
	return next
}
