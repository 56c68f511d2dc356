package selection

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hypervigilant/internal/change"
	"hypervigilant/internal/config"
	"hypervigilant/internal/glob"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/secret"
	"hypervigilant/internal/testkit/gittest"
)

func TestOpenOnlyWaivesExclude(t *testing.T) {
	root, cfg := t.TempDir(), config.Default()
	writeFiles(t, root, map[string]string{".gitignore": "*.log"})
	cfg.Exclude, cfg.Tools.Open = glob.MustCompile("Private/", "build/"), glob.MustCompile("build/docs/")
	expect(t, accessTo(t, New(root, cfg, "state", secret.New(glob.Set{}, ""))), map[string]Reason{
		"Private/": Excluded, "Private/a.md": Excluded, "main.go": Open, "build/": Open, "build/bin/": Excluded, "build/a.md": Excluded,
		"build/docs/a.md": Open, "build/docs/a.log": Ignored, "build/docs/.env": Secret, "STATE/x": State,
		".env/": Secret, ".env/deep/notes.md": Secret, "internal/secret/a.go": Open, "a/.jj/x": VersionControl,
	})
}

func TestRepositoriesBelowAPlainRoot(t *testing.T) {
	root := t.TempDir()
	writeFiles(t, root, map[string]string{
		".gitignore": "outer.md", "repo/.gitignore": "*.log\n!outer.md", "repo/kept.log": "", "broken/.git": "nonsense", "broken/.gitignore": "*.log",
	})
	runGit(t, filepath.Join(root, "repo"), "init", "--quiet")
	runGit(t, filepath.Join(root, "repo"), "add", "--force", "kept.log")
	writeFiles(t, root, map[string]string{"repo/.git/info/exclude": "mine.md"})
	expectIgnored(t, selectAll(root, "state"), map[string]bool{
		"repo/a.log": true, "repo/kept.log": false, "repo/mine.md": true, "repo/outer.md": true, "broken/a.log": true, "a.log": false, "mine.md": false,
	})
}

func TestRuleFilesAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{"\uFEFFa.md\r\n\r\n# b.md\r\n", "a.md  ", "# old Mac\ra.md\r", "a.md\r", "x\ra.md\r\nappended\n", "\xff\xfea\x00.\x00m\x00d\x00\r\x00\n\x00", "# caf\xe9\n/a.md"} {
		root := t.TempDir()
		writeFiles(t, root, map[string]string{".gitignore": text})
		expectIgnored(t, selectAll(root, "state"), map[string]bool{"a.md": true, "b.md": false})
	}
}

func TestRulesThatCannotBeReadCloseEverything(t *testing.T) {
	root := t.TempDir()
	must(t, os.Symlink(ignoreName, filepath.Join(root, ignoreName)))
	reasons, err := accessTo(t, selectAll(root, "state")).Check(t.Context(), []string{"a.md"})
	if reasons[0] != Unknown || problem.Cure(err) == "" {
		t.Errorf("got %q, %v", reasons, err)
	}
}

func TestEncryptingFilters(t *testing.T) {
	r := gittest.New(t)
	r.Git("config", "filter.team.v2.clean", "/usr/bin/sops --input-type yaml -e /dev/stdin")
	r.Git("config", "filter.lfs.clean", "git-lfs clean -- %f")
	writeFiles(t, r.Dir, map[string]string{
		".gitattributes": "[attr]locked filter=crypt -diff\r\nvault/** filter=git-crypt diff=git-crypt\r\nvault/README.md !filter\n" +
			"*.yml filter=team.v2\n*.psd filter=lfs\n\"my notes.md\" locked\n*.md text\n",
		"sub/.gitattributes": "*.yml -filter\n*.ini -filter", ".git/info/attributes": "*.ini filter=strongbox",
	})
	s := selectAll(r.Dir, "state")
	s.allow = glob.MustCompile("vault/allowed.md")
	expect(t, accessTo(t, s), map[string]Reason{
		"vault/deep/a.md": Encrypted, "vault/README.md": Open, "vault/allowed.md": Open, "vault/": Open, "x/a.yml": Encrypted,
		"sub/a.yml": Open, "sub/a.ini": Encrypted, "a.psd": Open, "my notes.md": Encrypted, "a.md": Open,
	})
}

func TestHistoryShowsRenamedSecrets(t *testing.T) {
	r := gittest.New(t)
	r.Commit("first", ".env", "A=1\nB=2\nC=3\nD=4\n", "b/.npmrc", "token\n", "over.md", "plain\n", "c/.netrc", "gone\n")
	r.Git("mv", ".env", "settings.txt")
	r.Git("mv", "-f", "b/.npmrc", "over.md")
	r.Git("rm", "c/.netrc")
	r.Commit("second", "settings.txt", "A=1\nB=2\nC=3\nD=5\n", "new.md", "new\n")
	a := accessTo(t, selectAll(r.Dir, "state"))
	must(t, a.ReadHistory(t.Context(), "HEAD"))
	want := map[string]Reason{"settings.txt": RenamedSecret, "over.md": RenamedSecret, "new.md": Open}
	expect(t, a, want)

	r.Git("mv", "settings.txt", "third.txt")
	r.Commit("third")
	want["third.txt"] = RenamedSecret
	for _, a := range []*Access{a, accessTo(t, selectAll(r.Dir, "state"))} {
		must(t, a.ReadHistory(t.Context(), "HEAD"))
		expect(t, a, want)
	}
}

func TestCloneWithoutOldTreesCanBeRead(t *testing.T) {
	r := gittest.New(t)
	r.Commit("first", "old/a.md", "a")
	r.Commit("second", "old/a.md", "b")
	r.Git("config", "uploadpack.allowFilter", "true")
	for _, clone := range []string{"../plain", "../[draft] notes"} {
		r.Git("clone", "--filter=tree:0", "file://"+r.Dir, clone)
		if err := accessTo(t, selectAll(r.Path(clone), "state")).ReadHistory(t.Context(), "HEAD"); err != nil {
			t.Errorf("%s: %v", clone, err)
		}
	}
}

func TestScreen(t *testing.T) {
	root := t.TempDir()
	writeFiles(t, root, map[string]string{".gitignore": "*.log"})
	a := accessTo(t, selectAll(root, "state"))
	must(t, a.RememberSecrets("was-env.md"))
	text := change.NewVersion([]byte("x"))
	waiting := []change.Change{
		{Path: "a.md", New: text}, {Path: "a.log", New: text}, {Path: "dist/a.md", New: text}, {Path: "was-env.md", Old: text},
		{Path: "b.md", OldPath: "dist/b.md", Old: text, New: text}, {Path: "c.md", OldPath: "was-env.md", Old: text, New: text},
	}
	for committed, want := range map[bool][]string{false: {"add a.md", "add b.md"}, true: {"add a.md", "add a.log", "add b.md"}} {
		kept, err := a.Screen(t.Context(), waiting, committed)
		must(t, err)
		var got []string
		for _, c := range kept {
			got = append(got, fmt.Sprint(c.Event(), " ", c.Path))
		}
		if !slices.Equal(got, want) {
			t.Errorf("committed %v: got %q", committed, got)
		}
	}
}

func BenchmarkCheckOf100000Files(b *testing.B) {
	root := b.TempDir()
	var rules strings.Builder
	for i := range 50 {
		fmt.Fprintf(&rules, "*.ext%d\n/build%d/\ncache%d*\n**/tmp%d/*.o\n", i, i, i, i)
	}
	writeFiles(b, root, map[string]string{".gitignore": rules.String()})
	var paths []string
	for i := range 100_000 {
		paths = append(paths, fmt.Sprintf("area-%d/folder-%d/note-%d.md", i/10_000, i/100, i))
	}
	a := accessTo(b, selectAll(root, "state"))
	for b.Loop() {
		_, err := a.Check(b.Context(), paths)
		must(b, err)
	}
}
