package gitwatch

import (
	"testing"

	"hypervigilant/internal/config"
	"hypervigilant/internal/secret"
	"hypervigilant/internal/selection"
	"hypervigilant/internal/store"
	"hypervigilant/internal/testkit/gittest"
)

// notesIn is the filter of a new project with the default globs.
func notesIn(t *testing.T, r gittest.Repo) Filter {
	st, err := store.OpenScratch(t.TempDir())
	r.Must(err)
	t.Cleanup(func() { _ = st.Close() })
	cfg := config.Default()
	return NewFilter(selection.New(r.Dir, cfg, st.Dir(), secret.New(cfg.Secrets.Allow, "")).Access(st), 1<<20)
}

func TestARenameWithASecretOnEitherSideSendsNothing(t *testing.T) {
	r := gittest.New(t)
	r.Commit("first", ".env", lines(20, "KEY="), "draft.md", lines(20, "TOKEN="), "b/.env", "kept\n")
	r.Git("mv", ".env", "notes.md")
	r.Git("mv", "draft.md", "b/.env.local")
	r.Commit("second", "notes.md", lines(21, "KEY="), "b/.env", "edited\n", "plain.md", "plain\n")
	r.Expect(show(t, r, "HEAD", notesIn(t, r)), "add plain.md (notes.md: renamed from a secret file) (draft.md: renamed to a secret file)")
}

func TestASecretMovedOverAnotherFileSendsNothing(t *testing.T) {
	key, other, plain := lines(20, "KEY="), lines(20, "OTHER="), lines(20, "plain ")
	for name, c := range map[string]struct {
		move, then []string
		want       string
	}{
		"over a note":        {[]string{".env", "a.md"}, nil, "(a.md: renamed from a secret file)"},
		"and edited":         {[]string{".env", "a.md"}, []string{"a.md", key + "more\n"}, "(a.md: renamed from a secret file)"},
		"and made again":     {[]string{".env", "b.md"}, []string{".env", other}, "(b.md: renamed from a secret file)"},
		"a note over it":     {[]string{"a.md", ".env"}, nil, "(a.md: renamed to a secret file)"},
		"edited with a twin": {nil, []string{".env", key + "NEW=1\n", "example.md", key + "#\nNEW=\n"}, "change example.md"},
	} {
		t.Run(name, func(t *testing.T) {
			r := gittest.New(t)
			r.Commit("first", ".env", key, "a.md", plain, "example.md", key+"#\n")
			if c.move != nil {
				r.Git(append([]string{"mv", "-f"}, c.move...)...)
			}
			r.Commit("second", c.then...)
			r.Expect(show(t, r, "HEAD", notesIn(t, r)), c.want)
		})
	}
}

func TestAStagedRenameClosesTheNewName(t *testing.T) {
	r := gittest.New(t)
	r.Commit("first", ".env", lines(20, "A="), "b/.env", lines(20, "B="))
	r.Git("mv", ".env", "selected.md")
	r.Git("mv", "b/.env", "unselected.conf")
	filter := notesIn(t, r)
	d, err := open(t, r).Staged(t.Context(), Info{}, filter)
	r.Must(err)
	reasons, err := filter.access.Check(t.Context(), []string{"selected.md", "unselected.conf"})
	r.Must(err)
	if len(d.Changes) > 0 || reasons[0] != selection.RenamedSecret || reasons[1] != selection.RenamedSecret {
		t.Errorf("changes %q, reasons %q", outline(d.Changes), reasons)
	}
}
