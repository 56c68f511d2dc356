package finding

import (
	"cmp"
	"slices"

	"hypervigilant/internal/diff"
	"hypervigilant/internal/store"
)

// AwaitMerge keeps open what a turn has resolved in the worktree, until the checkout has the fix too.
// The worktree's changes are those that the turn resolved it by. The fix is known by its lines and not by
// its commit, so that a squash or a cherry-pick counts as well.
func (tr *Tracker) AwaitMerge(turn int64, worktree, checkout Tree) error {
	fixed, unfixed := tr.view(worktree), tr.view(checkout)
	_, err := tr.changeEach(func(f *store.Finding) bool {
		if f.ResolvedBy != turn || f.State != store.FindingResolved {
			return false
		}
		if _, is := unfixed.locate(f); !is.shows() {
			return false
		}
		if f.Unmerged = fixed.fixOf(f); f.Unmerged == nil || unfixed.hasFix(f) {
			return false
		}
		f.State = store.FindingOpen
		return true
	})
	return err
}

// CloseMerged resolves for good the findings whose fix has reached the checkout.
func (tr *Tracker) CloseMerged(checkout Tree) error {
	v := tr.view(checkout)
	_, err := tr.changeEach(func(f *store.Finding) bool {
		if !v.hasFix(f) {
			return false
		}
		f.State, f.Unmerged = store.FindingResolved, nil
		return true
	})
	return err
}

// fixOf picks the edit nearest to the finding, with a line on each side. It may be in another file.
func (v *view) fixOf(f *store.Finding) *store.Place {
	at, _ := v.locate(f)
	paths := []string{at.Path}
	for _, c := range v.Changes {
		paths = append(paths, c.Path)
	}
	for _, path := range paths {
		runs := v.added(path)
		if len(runs) == 0 {
			continue
		}
		run := slices.MinFunc(runs, func(a, b diff.Lines) int { return cmp.Compare(distance(a.First, at.Line), distance(b.First, at.Line)) })
		first := max(1, run.First-1)
		fix := v.file(path).place(diff.Lines{First: first, Count: run.Last() + 2 - first})
		if old := v.old(v.to[path]); old != nil && len(old.linesExactly(fix)) > 0 {
			fix.Text = "" // these lines prove nothing, so only the whole file will do
		}
		return &fix
	}
	return nil
}

func (v *view) hasFix(f *store.Finding) bool {
	if f.Unmerged == nil {
		return false
	}
	text := v.file(f.Unmerged.Path)
	return text != nil && (text.version == f.Unmerged.File || len(text.linesExactly(*f.Unmerged)) > 0)
}
