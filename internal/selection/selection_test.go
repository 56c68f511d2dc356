package selection

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hypervigilant/internal/config"
	"hypervigilant/internal/git"
	"hypervigilant/internal/glob"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/secret"
	"hypervigilant/internal/store"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func selectAll(root, stateDir string) *Selection {
	cfg := config.Default()
	cfg.Include, cfg.Exclude = glob.MustCompile("**/*"), glob.MustCompile("dist/**")
	return New(root, cfg, stateDir, secret.New(glob.Set{}, ""))
}

func TestSelects(t *testing.T) {
	s := selectAll(t.TempDir(), "my/state")
	for want, paths := range map[string][]string{
		"true ": {"a.md", ".hidden", ".gitignore", "my/states/a", "a.swift", "4914", "#1.md", "sedatives", "a.tmp.md", ".env.example"},
		"false ": {
			"dist/a", "dist/.env", ".git", ".hg/hgrc", "a/.SVN/x", "_darcs/x", "sub/.GIT/config", "my/state/state.db", "a.md~", "sub/.a.md.swp", ".a.swo", "4913", "5036",
			"#a.md#", ".#a.md", "~$a.docx", "a.md___jb_tmp___", "a.md.tmp.123.456", "sedAb12Cd", TempPrefix + "1",
		},
		"false " + string(Secret): {".env", "sub/.env.production", "id_rsa"},
	} {
		for _, path := range paths {
			if ok, reason := s.Selects(path); fmt.Sprint(ok, " ", reason) != want {
				t.Errorf("%s: %v %q, want %s", path, ok, reason, want)
			}
		}
	}
	for dir, want := range map[string]bool{"my": true, "my/state": false, "dist": false, "a/.git": false} {
		if s.Enters(dir) != want {
			t.Errorf("enters %s: %v", dir, !want)
		}
	}
}

func TestStateFolderBehindALink(t *testing.T) {
	root, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	must(t, os.Symlink(root, link))
	if selectAll(root, filepath.Join(link, "new", "state")).Enters("new/state") {
		t.Error("the state folder is watched")
	}
}

func writeFiles(t testing.TB, root string, files map[string]string) {
	for path, text := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, path)), 0o755))
		must(t, os.WriteFile(filepath.Join(root, path), []byte(text), 0o644))
	}
}

func runGit(t testing.TB, dir string, args ...string) {
	_, err := git.Run(t.Context(), dir, args...)
	must(t, err)
}

func accessTo(t testing.TB, s *Selection) *Access {
	st, err := store.OpenScratch(t.TempDir())
	must(t, err)
	t.Cleanup(func() { _ = st.Close() })
	return s.Access(st)
}

// expect holds all ways of asking to the same answers. A folder ends in a slash.
func expect(t *testing.T, a *Access, want map[string]Reason) {
	t.Helper()
	walk := a.Checker(t.Context(), nil)
	for path, reason := range want {
		few, err := a.Check(t.Context(), []string{path})
		must(t, err)
		many, err := a.Check(t.Context(), slices.Repeat([]string{path}, 2*maxPathspecs))
		must(t, err)
		walked, err := walk.Check(path)
		must(t, err)
		if few[0] != reason || many[0] != reason || walked != reason {
			t.Errorf("%s: alone %q, among many %q, in a walk %q; want %q", path, few[0], many[0], walked, reason)
		}
	}
}

func expectIgnored(t *testing.T, s *Selection, ignored map[string]bool) {
	t.Helper()
	want := map[string]Reason{}
	for path, is := range ignored {
		if want[path] = Open; is {
			want[path] = Ignored
		}
	}
	expect(t, accessTo(t, s), want)
}

func TestIgnored(t *testing.T) {
	top := t.TempDir()
	root := filepath.Join(top, "app")
	want := map[string]bool{
		"a.md": false, "a.log": true, ":(top)b.log": true, "*.md": false, "tracked.log": false, "caf\u00e9 x.log": true,
		"build/": true, "build/deep/a.md": true, "out/": false, "out/keep.md": false, "out/other.md": true,
		"vendor/": false, "vendor/tracked.md": false, "vendor/other.md": true, "nested/a.md": false, "nested/local.md": true,
		"logs/only.log": true,
	}
	for path := range want {
		if !strings.HasSuffix(path, "/") {
			writeFiles(t, root, map[string]string{path: ""})
		}
	}
	writeFiles(t, top, map[string]string{
		".gitignore": "*.log\r\n", "app/.gitignore": "build/\nvendor\nout/*\n!out/keep.md\n", "app/nested/.gitignore": "local.md\n",
	})
	s := selectAll(root, "state")
	expectIgnored(t, s, map[string]bool{"a.log": false, "build/": true, "out/keep.md": false, "nested/local.md": true})
	runGit(t, top, "init", "--quiet")
	runGit(t, filepath.Join(root, "nested"), "init", "--quiet")
	runGit(t, root, "add", "--force", "tracked.log", "vendor/tracked.md")
	expectIgnored(t, s, want)

	writeFiles(t, root, map[string]string{"build/.gitignore": "mine.md"})
	expectIgnored(t, selectAll(filepath.Join(root, "build"), "state"), map[string]bool{"deep/a.md": false, "a.log": false, "deep/mine.md": true})
	cfg := config.Default()
	cfg.RespectGitignore = false
	expectIgnored(t, New(root, cfg, "state", s.secrets), map[string]bool{"a.log": false})
}

func TestWithoutGit(t *testing.T) {
	plain, repository := t.TempDir(), t.TempDir()
	runGit(t, repository, "init", "--quiet")
	t.Setenv("PATH", "")
	expectIgnored(t, selectAll(plain, "state"), map[string]bool{"a.md": false})
	reasons, err := accessTo(t, selectAll(repository, "state")).Check(t.Context(), []string{"a.md"})
	if reasons[0] != Unknown || !strings.Contains(problem.Cure(err), "respect_gitignore") {
		t.Errorf("got %v, %v", reasons, err)
	}
}
