package diff_test

import (
	"fmt"
	"path"
	"slices"
	"testing"

	"hypervigilant/internal/change"
	"hypervigilant/internal/diff"
)

func deleted(path, text string) change.Change { return change.Change{Path: path, Old: version(text)} }
func added(path, text string) change.Change   { return change.Change{Path: path, New: version(text)} }

func TestFindRenames(t *testing.T) {
	story := numbered("story", 20)
	var got []string
	for _, c := range diff.FindRenames([]change.Change{
		deleted("x/one", "same"), deleted("x/two", "same"), added("y/two", "same"), added("y/one", "same"),
		deleted("draft", story), added("copy", story+numbered("appendix", 10)), added("final", story+"the end\n"),
		deleted("a.png", "\x00a"), added("b.png", "\x00a"), deleted("empty", ""), added("blank", ""),
		deleted("old", numbered("old", 20)), added("new", numbered("old", 5)+numbered("new", 15)),
	}) {
		got = append(got, fmt.Sprintf("%s %s>%s", c.Event(), c.OldPath, c.Path))
	}
	want := []string{"rename x/two>y/two", "rename x/one>y/one", "add >copy", "rename draft>final", "rename a.png>b.png",
		"delete >empty", "add >blank", "delete >old", "add >new"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

// movedAndEdited shares a long header among all the files.
func movedAndEdited(n int) (changes []change.Change) {
	for i := range n {
		text := numbered("licence", 100) + numbered(fmt.Sprint("file ", i), 100)
		changes = append(changes, deleted(fmt.Sprint("old/", i), text), added(fmt.Sprint("new/", i), text+"edited\n"))
	}
	return changes
}

func TestFindRenamesSeesPastSharedText(t *testing.T) {
	for _, c := range diff.FindRenames(movedAndEdited(300)) {
		if path.Base(c.OldPath) != path.Base(c.Path) {
			t.Fatalf("%q came from %q", c.Path, c.OldPath)
		}
	}
}

func BenchmarkFindRenamesOf5000(b *testing.B) {
	changes := movedAndEdited(5000)
	for b.Loop() {
		diff.FindRenames(changes)
	}
}
