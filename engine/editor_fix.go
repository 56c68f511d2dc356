package engine

import (
	"context"
	"maps"
	"slices"

	"hypervigilant/internal/diff"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/store"
)

// Applied notes that the person has put a finding's fix into a buffer. The finding is hidden while
// the buffer holds the fix, and is resolved once that is saved. Undoing the edit thus loses nothing.
func (ed *Editor) Applied(ctx context.Context, id string) error {
	l, err := ed.Finding(ctx, id) // for its error
	if err != nil {
		return err
	}
	return ed.reading(ctx, func(st *store.Store) error {
		stored, err := st.FindingsWith(l.ID) // l has lost its fix if the buffer is saved already
		ed.mu.Lock()
		defer ed.mu.Unlock()
		for _, f := range stored {
			ed.applied[f.ID] = f.Fix
		}
		return err
	})
}

// ResolveSaved resolves the findings whose applied fixes have reached their files.
func (ed *Editor) ResolveSaved(ctx context.Context) error {
	saved, err := ed.savedFixes(ctx)
	if len(saved) == 0 {
		return err
	}
	return ed.writing(ctx, func(st *store.Store) error {
		defer ed.refreshHookLine(ctx, st)
		for _, id := range saved {
			if _, err := ed.tracker(st).Resolve(id, 0); err != nil {
				return err
			}
			ed.mu.Lock()
			delete(ed.applied, id)
			ed.mu.Unlock()
		}
		return nil
	})
}

func (ed *Editor) savedFixes(ctx context.Context) (ids []string, _ error) {
	ed.mu.Lock()
	applied, traces := maps.Clone(ed.applied), maps.Clone(ed.traces)
	ed.mu.Unlock()
	if len(applied) == 0 {
		return nil, nil
	}
	listed, err := ed.List(ctx)
	for file, trace := range traces {
		found := slices.DeleteFunc(slices.Clone(listed[file]), func(l finding.Located) bool { return applied[l.ID] == "" })
		if len(found) == 0 {
			continue
		}
		lines := linesOf(diff.Decode(file.read()))
		trace.carry(found, lines)
		for _, l := range found {
			if holdsFix(l, applied[l.ID], lines) {
				ids = append(ids, l.ID)
			}
		}
	}
	return ids, err
}

// holdsFix reports whether a fix stands in the place of a finding's lines.
// Lines that are unchanged count only inside a longer fix, which has added to them.
func holdsFix(l finding.Located, fix string, lines []string) bool {
	if fix == "" {
		return false
	}
	wanted, place := linesOf(fix+"\n"), l.Lines()
	for first := max(1, place.First-len(wanted)+1); first <= place.Last(); first++ {
		run := diff.Lines{First: first, Count: len(wanted)}
		surrounds := run.First <= place.First && run.Last() >= place.Last() && run.Count > place.Count
		if (l.Changed || surrounds) && run.Last() <= len(lines) && slices.Equal(lines[first-1:run.Last()], wanted) {
			return true
		}
	}
	return false
}
