package engine

import (
	"slices"
	"testing"

	"hypervigilant/internal/store"
)

func TestAWatcherHearsOfEachEditorUntilItIsGone(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	st, err := store.Open(t.TempDir())
	must(err)
	defer st.Close()
	var hot []string
	watcher := editorFiles{store: st, tell: func(paths []string) { hot = paths }}
	expect := func(wantLists bool, want ...string) {
		t.Helper()
		_, lists, err := st.HasMessagesOrEditors()
		must(err)
		if watcher.update(lists); lists != wantLists || !slices.Equal(hot, want) {
			t.Fatalf("there are lists: %v, and the hot files are %q; want %v and %q", lists, hot, wantLists, want)
		}
	}
	open := func(path string) *store.OpenFiles {
		list, err := st.NewOpenFiles()
		must(err)
		must(list.Set([]string{path}))
		return list
	}

	expect(false)
	first, second := open("a.md"), open("b.md")
	expect(true, "a.md", "b.md")
	first.Close() // as by a kill: its list is still stored
	expect(true, "b.md")
	second.Close()
	expect(true)
	expect(false)
}
