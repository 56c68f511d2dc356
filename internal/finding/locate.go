package finding

import (
	"slices"

	"hypervigilant/internal/change"
	"hypervigilant/internal/store"
)

// presence is what a tree holds of a finding.
type presence int

const (
	absent    presence = iota // neither its text nor its file's history is here
	takenAway                 // git has replaced its text by a version that never had it
	deleted                   // its file has just been deleted
	guessed                   // its text was here, and has changed while nobody was looking
	present
)

func (p presence) shows() bool { return p >= guessed }

// locate says where a finding is in the tree. It trusts, in this order: a version of the file in which
// the finding has been seen, the diff from such a version, its text in its file, its text in another
// file that has just gained it, and its surroundings.
func (v *view) locate(f *store.Finding) (store.Place, presence) {
	for _, p := range f.Places {
		v.known[p.File] = true
	}
	if f.Removed {
		if p, is, decided := v.checkRemoval(f); decided {
			return p, is
		}
	}
	paths := pathsOf(f)
	for _, path := range paths {
		if p, ok := seenIn(f, v.file(path)); ok && p.Lines > 0 {
			return p, present
		}
	}
	for _, path := range paths {
		if c := v.from[path]; c != nil {
			if p, ok := v.find(f, v.old(c)); ok {
				return v.carry(f, p, c)
			}
		}
	}
	for _, path := range paths {
		if p, ok := v.find(f, v.file(path)); ok && p.Lines > 0 {
			return p, present
		}
	}
	if p, ok := v.arrival(f, v.had(f) && !f.Deleted && f.Places[len(f.Places)-1].Lines > 0); ok {
		return p, present
	}
	return v.lastResort(f, paths)
}

// checkRemoval hides a finding about a deleted file or about removed lines wherever those are still there.
func (v *view) checkRemoval(f *store.Finding) (_ store.Place, _ presence, decided bool) {
	first := f.Places[0]
	if isWhole(f) {
		if v.lacks(first.Path) && (v.had(f) || v.touches(first.Path)) {
			return first, present, true
		}
		return first, absent, true
	}
	text := v.file(f.Path)
	return first, absent, text != nil && first.Unique && len(text.linesWith(first.Text)) > 0
}

// isWhole reports a finding on a whole file. Its places are one telling line of that file.
func isWhole(f *store.Finding) bool { return f.Line == 0 }

// pathsOf lists the files in which a finding has been, the latest first.
func pathsOf(f *store.Finding) (paths []string) {
	for _, p := range slices.Backward(f.Places) {
		if !slices.Contains(paths, p.Path) {
			paths = append(paths, p.Path)
		}
	}
	return paths
}

// seenIn returns the finding's place in this very version, if it has one.
func seenIn(f *store.Finding, text *fileText) (store.Place, bool) {
	for _, p := range slices.Backward(f.Places) {
		if text == nil || !sameHash(p.File, text.version) {
			continue
		}
		if p.Around == "" { // as the first release stored it
			p = text.place(linesOf(p))
		}
		p.Path = text.path
		return p, true
	}
	return store.Place{}, false
}

// find looks for a finding in one version of a file.
func (v *view) find(f *store.Finding, text *fileText) (store.Place, bool) {
	if p, ok := seenIn(f, text); ok || text == nil {
		// A file from which the text was removed can be just like one that never had it.
		return p, ok && (p.Lines > 0 || f.Removed || v.had(f))
	}
	for _, p := range slices.Backward(f.Places) {
		if found, ok := text.search(p); ok {
			return found, true
		}
	}
	return store.Place{}, false
}

// carry takes a place in the old version of a file through the change.
func (v *view) carry(f *store.Finding, was store.Place, c *change.Change) (store.Place, presence) {
	var mapped store.Place
	if c.New != nil {
		before, after := v.old(c), v.file(c.Path)
		if mapped = after.place(v.compare(before, after).Map(linesOf(was))); was.Lines > 0 && mapped.Text == was.Text {
			return mapped, present
		}
		if pasted, ok := pastedIn(f, was, before, after); ok {
			return pasted, present
		}
	}
	if p, ok := v.arrival(f, was.Lines > 0); ok {
		return p, present
	}
	switch {
	case v.Descends != nil && !v.Descends(*c):
		return was, takenAway
	case c.New == nil:
		return was, deleted
	}
	return mapped, present
}

// pastedIn finds the finding's text elsewhere in its file, unless such a line was there before.
func pastedIn(f *store.Finding, was store.Place, before, after *fileText) (store.Place, bool) {
	for _, p := range slices.Backward(append(slices.Clone(f.Places), was)) {
		isOther := func(line int) bool { return was.Lines == 0 || line != was.Line }
		others := before.linesWith(p.Text)
		if p.Lines > 1 {
			others = before.linesExactly(p)
		}
		if found, ok := after.search(p); ok && !slices.ContainsFunc(others, isOther) && (p.Lines == 1 || found.Exact == p.Exact || p.Unique) {
			return found, true
		}
	}
	return store.Place{}, false
}

// arrival finds the finding's text in another file, which the changes have brought it to.
// Text that has only just gone from its own file needs less to be recognised.
func (v *view) arrival(f *store.Finding, justGone bool) (best store.Place, ok bool) {
	bestLikeness := -1.0
	for _, c := range v.Changes {
		if c.New == nil {
			continue
		}
		text := v.file(c.Path)
		for _, p := range slices.Backward(f.Places) {
			found, has := text.search(p)
			if !has || v.wasThere(v.to[c.Path], found) {
				continue
			}
			likeness := text.likeness(p, found.Line)
			if sameHash(p.File, text.version) {
				likeness = 1
			}
			telling := isLong(text.join(linesOf(found)), longLine) || justGone && (likeness > 0 || v.lacks(f.Path) || slices.ContainsFunc(pathsOf(f), v.touches))
			if (telling || likeness >= alike) && likeness > bestLikeness {
				best, bestLikeness, ok = found, likeness, true
			}
		}
	}
	return best, ok && (!isWhole(f) || v.lacks(f.Path))
}

// wasThere reports lines that a change did not bring. A file under a new name has brought all of them.
func (v *view) wasThere(c *change.Change, p store.Place) bool {
	return c.Old != nil && c.OldPath == "" && len(v.old(c).linesExactly(p)) >= len(v.file(c.Path).linesExactly(p))
}

// lastResort places a finding whose text is not in the tree.
func (v *view) lastResort(f *store.Finding, paths []string) (store.Place, presence) {
	latest := f.Places[len(f.Places)-1]
	if f.Deleted && v.tracker.review == "" {
		return latest, absent
	}
	for _, path := range paths {
		if text := v.file(path); text != nil {
			if p, ok := v.find(f, text); ok {
				return p, present
			}
			if !v.had(f) && !f.Removed {
				continue
			}
			if p, likeness := text.guess(latest); f.Removed && likeness >= alike {
				return p, present
			} else if v.had(f) {
				return p, guessed
			}
		}
	}
	if v.Files != nil && v.file(f.Path) == nil && !v.lacks(f.Path) && v.had(f) {
		return latest, guessed // a file that cannot be read still counts
	}
	if c := v.from[f.Path]; c != nil && v.had(f) && v.Descends == nil {
		if c.New == nil {
			return latest, deleted
		}
		p, _ := v.file(c.Path).guess(latest)
		return p, guessed
	}
	return latest, absent
}
