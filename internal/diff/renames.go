package diff

import (
	"path"

	"hypervigilant/internal/change"
)

// FindRenames joins each deletion with the addition that is the same file: first by equal content,
// then by text that is at least half the same. A rename takes the place of its addition.
// The time is in proportion to the text, however many files there are.
func FindRenames(changes []change.Change) []change.Change {
	p := pairing{changes: changes, source: map[int]int{}, taken: map[int]bool{}}
	if len(p.unpaired(change.Delete)) == 0 {
		return changes
	}
	p.pairEqual(path.Base)
	p.pairEqual(func(string) string { return "" })
	p.pairSimilar()

	joined := make([]change.Change, 0, len(changes)-len(p.source))
	for i, c := range changes {
		if from, ok := p.source[i]; ok {
			c.OldPath, c.Old = changes[from].Path, changes[from].Old
		} else if p.taken[i] {
			continue
		}
		joined = append(joined, c)
	}
	return joined
}

// A pairing knows changes by their index.
type pairing struct {
	changes []change.Change
	source  map[int]int // the deletion that each addition came from
	taken   map[int]bool
}

func (p *pairing) pair(deleted, added int) {
	p.source[added] = deleted
	p.taken[deleted], p.taken[added] = true, true
}

func (p *pairing) unpaired(e change.Event) []int {
	var found []int
	for i, c := range p.changes {
		if c.Event() == e && !p.taken[i] {
			found = append(found, i)
		}
	}
	return found
}

// pairEqual pairs files that have the same content and the same name(path).
func (p *pairing) pairEqual(name func(path string) string) {
	type key struct {
		hash change.Hash
		name string
	}
	deleted := map[key][]int{}
	for _, i := range p.unpaired(change.Delete) {
		// Two empty files have nothing in common unless it is their name.
		if c := p.changes[i]; c.Old.Size > 0 || name(c.Path) != "" {
			k := key{c.Old.Hash, name(c.Path)}
			deleted[k] = append(deleted[k], i)
		}
	}
	for _, i := range p.unpaired(change.Add) {
		k := key{p.changes[i].New.Hash, name(p.changes[i].Path)}
		if waiting := deleted[k]; len(waiting) > 0 {
			p.pair(waiting[0], i)
			deleted[k] = waiting[1:]
		}
	}
}
