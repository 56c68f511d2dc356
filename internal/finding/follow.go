package finding

import (
	"cmp"
	"slices"

	"hypervigilant/internal/store"
)

// Bounds on what a finding remembers.
const (
	maxPlaces   = 8
	maxBranches = 16
)

// Follow remembers where the tree's changes have taken the findings, and closes those whose file they deleted.
// Following the same changes again does nothing.
//
// A review's changes start at its base each time, so all of its findings are looked for. A deletion
// closes nothing there, because the next push may take it back.
func (tr *Tracker) Follow(tree Tree) error {
	if len(tree.Changes) == 0 && tr.review == "" {
		return nil
	}
	all, err := tr.store.Findings()
	if err != nil {
		return err
	}
	// The search may read files and run git, so it stays out of the transaction.
	v, sightings := tr.view(tree), map[string]sighting{}
	for i := range all {
		if f := &all[i]; tr.holds(f) && isFollowed(f) && v.concerns(f) {
			place, is := v.locate(f)
			if s := (sighting{place, is}); v.note(new(*f), s) {
				sightings[f.ID] = s
			}
		}
	}
	if len(sightings) == 0 {
		return nil
	}
	_, err = tr.changeEach(func(f *store.Finding) bool {
		s, ok := sightings[f.ID]
		return ok && v.note(f, s)
	})
	return err
}

// isFollowed includes a finding that a turn has resolved, since the turn may be undone.
func isFollowed(f *store.Finding) bool {
	return f.State != store.FindingResolved || f.Deleted || f.ResolvedBy != 0
}

type sighting struct {
	place store.Place
	is    presence
}

// concerns spares a save the reading of every file that has a finding.
func (v *view) concerns(f *store.Finding) bool {
	if v.tracker.review != "" || slices.ContainsFunc(pathsOf(f), v.touches) {
		return true
	} else if f.State == store.FindingResolved && !f.Deleted {
		return false
	}
	_, arrived := v.arrival(f, false)
	return arrived
}

// note changes a finding by what was seen of it, and reports whether that was news. It leaves the finding's slices as they were.
func (v *view) note(f *store.Finding, s sighting) (changed bool) {
	was := *f
	switch s.is {
	case present:
		f.Places, f.Branches = withPlace(f.Places, s.place), withBranch(f.Branches, v.Branch)
		if f.Commit = cmp.Or(f.Commit, v.Commit); f.Deleted {
			setState(f, store.FindingOpen)
		}
		moveTo(f, s.place, v.file(s.place.Path))
	case guessed:
		moveTo(f, s.place, v.file(s.place.Path))
	case takenAway:
		f.Branches = slices.DeleteFunc(slices.Clone(f.Branches), func(b string) bool { return b == v.Branch || b == "" })
	case deleted:
		if f.State == store.FindingOpen && v.tracker.review == "" {
			setState(f, store.FindingResolved)
			f.Deleted = true
		}
	case absent:
	}
	return f.Issue != was.Issue || f.State != was.State || f.Commit != was.Commit ||
		!slices.Equal(f.Places, was.Places) || !slices.Equal(f.Branches, was.Branches)
}

// withPlace always keeps the first place. Past the bound it drops the oldest that a later one has the text of.
func withPlace(places []store.Place, p store.Place) []store.Place {
	if places[len(places)-1] == p {
		return places
	}
	later := slices.DeleteFunc(slices.Clone(places[1:]), func(q store.Place) bool { return q.Path == p.Path && q.File == p.File })
	if later = append(later, p); len(later) >= maxPlaces {
		drop := 0
		for i, q := range later {
			if slices.ContainsFunc(later[i+1:], func(r store.Place) bool { return r.Path == q.Path && r.Text == q.Text }) {
				drop = i
				break
			}
		}
		later = slices.Delete(later, drop, drop+1)
	}
	return append(places[:1:1], later...)
}

// withBranch also ends the time in which the finding's branch was unknown.
func withBranch(branches []string, branch string) []string {
	if slices.Contains(branches, branch) {
		return branches
	}
	known := slices.DeleteFunc(slices.Clone(branches), func(b string) bool { return b == "" })
	return append(known[max(0, len(known)+1-maxBranches):], branch)
}
