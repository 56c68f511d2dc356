//go:build linux

package soak

import (
	"slices"
	"testing"

	"hypervigilant/internal/change"
	"hypervigilant/internal/diff"
	"hypervigilant/internal/store"
)

func TestCheckerFindsADoctoredHistory(t *testing.T) {
	version := func(text string) *change.Version { return change.NewVersion([]byte(text)) }
	sent := func(id string, before, after *change.Version) message {
		return message{id, "files changed\n\n" + diff.Patch(change.Change{Path: "a.md", Old: before, New: after}, nil).Text}
	}
	one, fixed := version("line 1 teh\n"), version("line 1 the\n")
	two, three := version("line 1 the\nline 2 the\n"), version("line 1 the\nline 2 the\nline 3 the\n")
	first, second, third := sent("hv-1", nil, one), sent("hv-2", fixed, two), sent("hv-3", two, three)
	fix := []store.Write{{Path: "a.md", Before: one, After: fixed}}

	for name, c := range map[string]struct {
		messages []message
		writes   []store.Write
		sound    bool
	}{
		"as it happened":            {[]message{first, second, third}, fix, true},
		"run again by the server":   {[]message{first, second, second, third}, fix, true},
		"retried by the server":     {[]message{first, second, {"other", second.text}, third}, fix, true},
		"an addition sent twice":    {[]message{first, {"hv-4", first.text}, second, third}, fix, false},
		"a change sent twice":       {[]message{first, second, {"hv-4", second.text}, third}, fix, false},
		"the last one sent twice":   {[]message{first, second, third, {"hv-4", third.text}}, fix, false},
		"a change lost":             {[]message{first, third}, fix, false},
		"the last one lost":         {[]message{first, second}, fix, false},
		"out of order":              {[]message{first, third, second}, fix, false},
		"a write echoed":            {[]message{first, sent("hv-4", one, fixed), second, third}, fix, false},
		"a write not journalled":    {[]message{first, second, third}, nil, false},
		"a save hidden under write": {[]message{first, second, third}, append(fix, store.Write{Path: "a.md", Before: version("x\n"), After: two}), false},
	} {
		if err := rebuild(c.messages, c.writes, tree{"a.md": string(three.Text)}, nil); (err == nil) != c.sound {
			t.Errorf("%s: %v", name, err)
		}
	}
	listed := func(id string) message {
		return message{id, "a commit was made\n\nYou have seen these changes already:\n* add \"a.md\" (+3 -0)\n"}
	}
	for name, c := range map[string]struct {
		messages []message
		sound    bool
	}{
		"a commit of what was seen":  {[]message{first, second, third, listed("hv-5")}, true},
		"listed before it was seen":  {[]message{first, second, listed("hv-5"), third}, false},
		"a listed commit sent twice": {[]message{first, second, third, listed("hv-5"), listed("hv-6")}, false},
	} {
		last := tree{"a.md": string(three.Text)}
		if err := rebuild(c.messages, fix, last, last); (err == nil) != c.sound {
			t.Errorf("%s: %v", name, err)
		}
	}
	if lost := overwritten(map[string]bool{"1": true, "3": true}, tree{"a.md": string(two.Text)}); !slices.Equal(lost, []string{"3"}) {
		t.Errorf("overwritten = %q", lost)
	}
}
