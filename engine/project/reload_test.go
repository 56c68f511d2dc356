package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"hypervigilant/internal/config"
	"hypervigilant/internal/glob"
	"hypervigilant/internal/problem"
)

// folder is a project with a user's folder of its own.
type folder struct {
	*testing.T
	root string
}

func newFolder(t *testing.T, keys string) (folder, *Project) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	f := folder{t, t.TempDir()}
	f.configure(keys)
	return f, f.load()
}

func (f folder) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f folder) configure(keys string) {
	f.must(os.WriteFile(filepath.Join(f.root, config.FileName), []byte("version = 1\nproject = 'p'\nagent_id = 'a'\n"+keys), 0o600))
}

func (f folder) load() *Project {
	f.Helper()
	p, err := Load(f.root, "")
	f.must(err)
	return p
}

func (f folder) reload(p *Project) *Project {
	f.Helper()
	next, err := p.Reload()
	f.must(err)
	return next
}

func (f folder) trust() []Difference {
	f.Helper()
	differences, err := f.load().Trust(f.Context())
	f.must(err)
	return differences
}

func (f folder) expectSelected(p *Project, want ...string) {
	f.Helper()
	got := slices.DeleteFunc([]string{"a.md", "a.go", "docs/b.md", "docs/b.go"}, func(path string) bool {
		selected, _ := p.Selection(p.Root).Selects(path)
		return !selected
	})
	if !slices.Equal(got, want) {
		f.Errorf("selected %v, want %v", got, want)
	}
}

func TestReloadReturnsTheSameProjectUntilAnInputChanges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const check = "\ncheck.command = 'true'"
		f, p := newFolder(t, check)
		for name, change := range map[string]func(){
			"file":       func() { f.configure("instructions = 'x'" + check) },
			"credential": func() { f.must(os.WriteFile(filepath.Join(f.root, ".env"), []byte("LETTA_API_KEY=sk-let-x"), 0o600)) },
			"trust":      func() { f.trust() },
		} {
			for range 2 {
				if f.reload(p) != p {
					t.Fatalf("a new project before the %s changed", name)
				}
				time.Sleep(2 * coarsestTick)
			}
			if !p.inputs.current {
				t.Error("it still reads the files each time")
			}
			change()
			before := p
			if p = f.reload(p); p == before {
				t.Errorf("a changed %s went unnoticed", name)
			}
		}
		if f.trust(); f.reload(p) != p {
			t.Error("a new project after trust that changed nothing")
		}
	})
}

func TestAPinnedKeyWaitsForTrustOrItsOldValue(t *testing.T) {
	f, p := newFolder(t, "model = 'old'")
	f.configure("model = 'new'")
	if _, err := p.Reload(); err == nil || !strings.Contains(err.Error(), "model") || !strings.Contains(problem.Cure(err), "hypervigilant trust") {
		t.Fatalf("got %v", err)
	}
	f.configure("model = 'old' # a comment is no change")
	if f.reload(p) != p {
		t.Error("a new project for the same keys")
	}
	f.configure("model = 'new'")
	if got := f.trust(); !slices.Equal(got, []Difference{{"model", `"old"`, `"new"`}}) {
		t.Errorf("trust showed %v", got)
	}
	if got := f.reload(p).Config.Model; got != "new" {
		t.Errorf("runs under %q", got)
	}
}

func TestASelectionOnlyNarrowsUntilItIsTrusted(t *testing.T) {
	f, _ := newFolder(t, "")
	f.trust()
	p := f.load()

	f.configure("include = ['docs/**/*.md']")
	if p = f.reload(p); p.Withheld != "" {
		t.Errorf("a narrower selection is reported: %s", p.Withheld)
	}
	f.expectSelected(p, "docs/b.md")

	f.configure("") // as a checkout of an older commit would, and as was trusted before
	p = f.reload(p)
	f.expectSelected(p, "docs/b.md")
	f.configure("include = ['docs/**']\nexclude = []")
	p = f.reload(p)
	f.expectSelected(p, "docs/b.md")
	if !strings.Contains(p.Withheld, "docs/**") || f.reload(p) != p {
		t.Errorf("withheld: %q, and it must stay the same", p.Withheld)
	}

	f.trust()
	if p = f.reload(p); p.Withheld != "" {
		t.Errorf("after trust: %s", p.Withheld)
	}
	f.expectSelected(p, "docs/b.md", "docs/b.go")
}

func TestNarrowingSelectsExactlyWhatEveryVersionDoes(t *testing.T) {
	globs := rapid.SliceOfN(rapid.SampledFrom([]string{"**/*", "**/*.md", "*.go", "docs/", "docs/*.{md,go}", "a.md", "**/b.*"}), 1, 3)
	selects := func(c *config.Config, path string) bool { return c.Include.Match(path) && !c.Exclude.Match(path) }
	rapid.Check(t, func(t *rapid.T) {
		var running *Project
		var versions []*config.Config
		for range rapid.IntRange(2, 5).Draw(t, "versions") {
			cfg := &config.Config{Include: glob.MustCompile(globs.Draw(t, "include")...), Exclude: glob.MustCompile(globs.Draw(t, "exclude")[1:]...)}
			next := &Project{Config: cfg}
			if running != nil {
				if err := next.narrowTo(running.Config); err != nil {
					t.Fatal(err)
				}
			}
			running, versions = next, append(versions, cfg)
		}
		for _, path := range []string{"a.md", "a.go", "docs/b.md", "docs/c.go", "docs/deep/c.txt"} {
			want := !slices.ContainsFunc(versions, func(c *config.Config) bool { return !selects(c, path) })
			if selects(running.Config, path) != want {
				t.Fatalf("%s: want selected = %v", path, want)
			}
		}
	})
}

func TestTrustInANewerFormatIsRefused(t *testing.T) {
	f, p := newFolder(t, "")
	f.must(writePrivate(p.ownFile(trustFile), []byte(`{"format": 2, "pins": []}`)))
	if _, err := Load(f.root, ""); err == nil || !strings.Contains(err.Error(), "has format 2") {
		t.Errorf("got %v", err)
	}
}

// No key holds a command yet, so model stands in for one.
func TestACommandRunsOnlyAsTrustedAndOnlyInThatFolder(t *testing.T) {
	f, p := newFolder(t, "model = 'make check'")
	f.must(p.Accept(t.Context()))
	if p.MayRun("model") == nil {
		t.Error("it may run after hooks install alone")
	}
	p.trusted.Commands = config.Pins{"model": `"make check"`}
	f.must(p.Accept(t.Context()))
	f.must(f.load().MayRun("model"))

	f.configure("model = 'make other'")
	if f.load().MayRun("model") == nil {
		t.Error("another command may run")
	}
	f.configure("model = 'make check'")
	moved := folder{t, filepath.Join(t.TempDir(), "moved")}
	f.must(os.Rename(f.root, moved.root))
	f.must(moved.load().CheckTrust())
	if moved.load().MayRun("model") == nil {
		t.Error("it may run after a move")
	}
}
