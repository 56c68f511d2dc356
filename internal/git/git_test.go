package git_test

import (
	"errors"
	"testing"

	"hypervigilant/internal/git"
	"hypervigilant/internal/testkit/gittest"
)

func TestFindLocatesAFolderInALinkedWorktree(t *testing.T) {
	r := gittest.New(t)
	r.Commit("first", "a b/c/d.md", "text")
	r.Git("worktree", "add", "../linked")
	for dir, want := range map[string]git.Repo{
		"a b/c":           {Top: r.Dir, GitDir: r.Path(".git"), CommonDir: r.Path(".git"), Prefix: "a b/c/"},
		"../linked/a b/c": {Top: r.Path("../linked"), GitDir: r.Path(".git/worktrees/linked"), CommonDir: r.Path(".git"), Prefix: "a b/c/"},
	} {
		got, err := git.Find(r.Path(dir))
		r.Must(err)
		if *got != want {
			t.Errorf("got %+v, want %+v", *got, want)
		}
	}
}

func TestFindTellsNoRepositoryFromNoGit(t *testing.T) {
	r := gittest.New(t)
	t.Setenv("PATH", "")
	if _, err := git.Find(r.Path("..")); !errors.Is(err, git.ErrNotRepository) {
		t.Errorf("outside: %v", err)
	}
	if _, err := git.Find(r.Dir); !errors.Is(err, git.ErrNoGit) {
		t.Errorf("inside: %v", err)
	}
}

func TestRunIgnoresAHooksEnvironmentAndTakesNamesLiterally(t *testing.T) {
	r := gittest.New(t)
	r.Commit("first", "[a].md", "x", "a.md", "y")
	t.Setenv("GIT_DIR", r.Path("elsewhere"))
	t.Setenv("GIT_INDEX_FILE", r.Path("no-index"))
	got, err := git.Line(t.Context(), r.Dir, "ls-files", "--", "[a].md")
	r.Must(err)
	r.Expect(got, "[a].md")
}
