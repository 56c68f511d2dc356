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
)

func must(t *testing.T, err error) {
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
			"dist/a", "dist/.env", ".git", "sub/.GIT/config", "my/state/state.db", "a.md~", "sub/.a.md.swp", ".a.swo", "4913", "5036",
			"#a.md#", ".#a.md", "~$a.docx", "a.md___jb_tmp___", "a.md.tmp.123.456", "sedAb12Cd", TempPrefix + "1",
		},
		"false " + SecretReason: {".env", "sub/.env.production", "id_rsa"},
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

func writeFiles(t *testing.T, root string, files map[string]string) {
	for path, text := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, path)), 0o755))
		must(t, os.WriteFile(filepath.Join(root, path), []byte(text), 0o644))
	}
}

func runGit(t *testing.T, dir string, args ...string) {
	_, err := git.Run(t.Context(), dir, args...)
	must(t, err)
}

// expectIgnored holds both ways of asking to the same answers. A folder ends in a slash.
func expectIgnored(t *testing.T, s *Selection, want map[string]bool) {
	t.Helper()
	walk, err := s.IgnoredNow(t.Context())
	must(t, err)
	for name, ignored := range want {
		path, isDir := strings.CutSuffix(name, "/")
		few, err := s.Ignored(t.Context(), []string{path})
		must(t, err)
		many, err := s.Ignored(t.Context(), slices.Repeat([]string{path}, 2*maxPathspecs))
		must(t, err)
		if few[0] != ignored || many[0] != ignored || walk(path, isDir) != ignored {
			t.Errorf("%s: alone %v, among many %v, in a walk %v; want %v", name, few[0], many[0], walk(path, isDir), ignored)
		}
	}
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
	expectIgnored(t, s, map[string]bool{"a.log": false})
	runGit(t, top, "init", "--quiet")
	runGit(t, filepath.Join(root, "nested"), "init", "--quiet")
	runGit(t, root, "add", "--force", "tracked.log", "vendor/tracked.md")
	expectIgnored(t, s, want)

	expectIgnored(t, selectAll(filepath.Join(root, "build"), "state"), map[string]bool{"deep/a.md": false})
	cfg := config.Default()
	cfg.RespectGitignore = false
	expectIgnored(t, New(root, cfg, "state", s.secrets), map[string]bool{"a.log": false})
}

func TestWithoutGit(t *testing.T) {
	plain, repository := t.TempDir(), t.TempDir()
	runGit(t, repository, "init", "--quiet")
	t.Setenv("PATH", "")
	expectIgnored(t, selectAll(plain, "state"), map[string]bool{"a.md": false})
	ignored, err := selectAll(repository, "state").Ignored(t.Context(), []string{"a.md"})
	if !ignored[0] || !strings.Contains(problem.Cure(err), "respect_gitignore") {
		t.Errorf("ignored %v, %v", ignored, err)
	}
}
