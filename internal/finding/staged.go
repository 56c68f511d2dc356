package finding

import (
	"cmp"
	"slices"
)

// JudgeStaged limits what is open to the findings of a change that is staged on a commit, which is "" before the first.
// A commit must not be stopped by what an earlier one left open. Call it before the tracker is used.
func (tr *Tracker) JudgeStaged(base string) { tr.stagedOn = cmp.Or(base, "nothing") }

// isBesideStaged reports a finding that the staged change neither was given nor brings the lines of.
func (v *view) isBesideStaged(l Located) bool {
	switch {
	case l.StagedOn == v.tracker.stagedOn:
		return false
	case l.Changed || !v.touches(l.Path):
		return true
	case l.Removed || isWhole(&l.Finding):
		text := v.file(l.Path)
		return text != nil && !sameHash(l.Places[0].File, text.version)
	default:
		return l.Commit != "" || !slices.ContainsFunc(v.added(l.Path), l.Lines().Overlaps)
	}
}
