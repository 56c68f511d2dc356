package prompt

import (
	"encoding/json"
	"slices"

	"hypervigilant/internal/change"
	"hypervigilant/internal/excerpt"
)

const (
	maxPassages = 16
	// maxSightings bounds what is stored after each turn. Files past it are shown again.
	maxSightings = 1000
)

// A sighting is what a conversation has seen of one file.
type sighting struct {
	// From and To are versions, with 0 for no file. It has seen each change between them.
	From, To uint64
	Whole    bool              `json:",omitempty"` // it knows all the text of To
	Passages []excerpt.Passage `json:",omitempty"` // the functions or sections that it knows, the latest last

	isSet bool
}

// sightings is store.Context.Seen.
type sightings map[string]string

func (all sightings) of(path string) (s sighting) {
	text, ok := all[path]
	s.isSet = ok && json.Unmarshal([]byte(text), &s) == nil
	return s
}

func (all sightings) put(path string, s sighting) {
	if _, ok := all[path]; ok || len(all) < maxSightings {
		text, _ := json.Marshal(s) // it holds only numbers
		all[path] = string(text)
	}
}

func versionOf(v *change.Version) uint64 {
	if v == nil {
		return 0
	}
	return v.Hash.Lo | 1
}

// covers reports a change that would show nothing new.
func (s sighting) covers(c change.Change) bool {
	if change.Same(c.Old, c.New) && c.OldPath == "" { // of the file's mode, which no save shows
		return false
	}
	return s.isSet && s.To == versionOf(c.New) && (s.From == versionOf(c.Old) || s.Whole)
}

func (s sighting) knows(p excerpt.Passage) bool { return s.Whole || slices.Contains(s.Passages, p) }

// before drops what no longer holds if the file has changed unseen, on its way to the start of c.
func (s sighting) before(c change.Change) sighting {
	if old := versionOf(c.Old); !s.isSet || s.To != old {
		s.From, s.To, s.Whole = old, old, false
	}
	return s
}

func (s sighting) after(shown *shown) sighting {
	s.To, s.Whole = versionOf(shown.New), s.Whole || shown.patch.Complete
	s.Passages = slices.Compact(slices.Concat(s.Passages, shown.known))
	s.Passages = s.Passages[max(0, len(s.Passages)-maxPassages):]
	return s
}

// committed notes that the next commit will start from the version that was last seen.
func (s sighting) committed() sighting {
	s.From = s.To
	return s
}
