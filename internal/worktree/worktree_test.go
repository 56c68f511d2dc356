package worktree

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"hypervigilant/internal/config"
	"hypervigilant/internal/store"
	"hypervigilant/internal/testkit/gittest"
)

// pair is a person's checkout and the agent's worktree.
type pair struct {
	gittest.Repo
	t     *testing.T
	w     *Worktree
	agent gittest.Repo
}

func newPair(t *testing.T) pair {
	r := gittest.New(t)
	r.Commit("first", "a.md", "a\n", "b.md", "b\n", ".gitignore", "*.log\n")
	st, err := store.Open(t.TempDir())
	r.Must(err)
	t.Cleanup(func() { _ = st.Close() })
	cfg := config.Default()
	cfg.Project = "My Notes!"
	w, err := Ensure(t.Context(), st, cfg, r.Dir, "")
	r.Must(err)
	return pair{r, t, w, r.At("../.hypervigilant-worktrees/repo/" + strings.ReplaceAll(w.Branch, "/", "-"))}
}

func (p pair) fix(name, text string) {
	p.t.Helper()
	p.agent.Write(name, text)
	_, err := p.w.Commit(p.t.Context(), []string{name}, "fix "+name)
	p.Must(err)
}

func (p pair) merge(squash bool) error {
	_, err := p.w.Merge(p.t.Context(), squash)
	return err
}

func (p pair) refuses(err error, words ...string) {
	p.t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			p.t.Errorf("want an error with %q, got %v", word, err)
		}
	}
}

// state is all that a person could notice of both checkouts.
func (p pair) state() (text string) {
	for _, r := range []gittest.Repo{p.Repo, p.agent} {
		text += r.Git("rev-parse", "HEAD") + r.Git("status", "-vv") + r.Read(".git/SQUASH_MSG") + r.Read(".git/MERGE_MSG")
	}
	return text
}

func subjects(r gittest.Repo) string {
	return strings.ReplaceAll(r.Git("log", "--topo-order", "--format=%s"), "\n", "; ")
}

func TestACommitHoldsOnlyItsPaths(t *testing.T) {
	p := newPair(t)
	p.agent.Write("[x].md", "new\n", "x.md", "not delivered\n", "staged.md", "staged by hand\n", "out.log", "ignored\n")
	p.agent.Git("add", "staged.md")
	p.Must(os.Remove(p.agent.Path("b.md")))
	_, err := p.w.Commit(t.Context(), []string{"[x].md", "b.md", "a.md", "out.log", "never.md"}, "work")
	p.Must(err)
	p.Expect(p.agent.Git("show", "--format=", "--name-status"), "A\t[x].md\nD\tb.md")
	p.Expect(p.agent.Git("status", "--short"), "A  staged.md\n?? x.md")
}

func TestRejectedWorkIsCommittedLater(t *testing.T) {
	p := newPair(t)
	p.Write(".git/hooks/pre-commit", "#!/bin/sh\necho not today; exit 1\n")
	p.agent.Write("a.md", "fixed\n")
	_, err := p.w.Commit(t.Context(), []string{"a.md"}, "fix a.md")
	p.refuses(err, "not today")
	p.refuses(p.w.MoveTo(t.Context(), p.Git("rev-parse", "HEAD")), "not today")
	p.Must(os.Remove(p.Path(".git/hooks/pre-commit")))
	p.fix("b.md", "fixed\n")
	p.Expect(p.agent.Git("show", "--format=", "--name-only"), "a.md\nb.md")
}

func TestMoveToReplaysOnlyTheAgentsOwnCommits(t *testing.T) {
	p := newPair(t)
	p.Must(p.w.MoveTo(t.Context(), p.Commit("second", "b.md", "draft\n")))
	p.fix("a.md", "fixed\n")
	p.Git("reset", "--hard", "HEAD^")
	p.Must(p.w.MoveTo(t.Context(), p.Commit("rewritten", "b.md", "final\n")))
	p.Expect(subjects(p.agent), "fix a.md; rewritten; first")
	p.Git("merge", p.w.Branch)
	p.Must(p.w.MoveTo(t.Context(), p.Commit("same line", "a.md", "mine\n")))
	p.Expect(subjects(p.agent), subjects(p.Repo))
}

func TestMoveToLeavesAConflictOrADirtyWorktreeAlone(t *testing.T) {
	p := newPair(t)
	p.fix("a.md", "agent\n")
	commit := p.Commit("mine", "a.md", "mine\n")
	before, moves := p.state(), p.agent.Git("reflog")
	p.refuses(p.w.MoveTo(t.Context(), commit), "conflicts", "a.md")
	p.Expect(p.state(), before)
	p.Expect(p.agent.Git("reflog"), moves) // no rebase began, which a kill could have left half done
	p.agent.Write("b.md", "unsaved\n")
	p.refuses(p.w.MoveTo(t.Context(), commit), "uncommitted", "b.md")
}

func TestMergeIsAllOrNothing(t *testing.T) {
	const reject = "#!/bin/sh\necho not today; exit 1\n"
	for want, prepare := range map[string]func(p pair){
		"conflicts with your work in: a.md": func(p pair) { p.Commit("mine", "a.md", "mine\n") },
		"in the way: a.md":                  func(p pair) { p.Write("a.md", "unsaved\n") },
		"in the way: c.md":                  func(p pair) { p.Write("c.md", "staged\n"); p.Git("add", ".") },
		"detached":                          func(p pair) { p.Git("switch", "--detach") },
		"not today": func(p pair) {
			p.Commit("diverged", "c.md", "c\n")
			p.Write(".git/hooks/commit-msg", reject, "b.md", "unsaved and unrelated\n")
		},
	} {
		for _, squash := range []bool{false, true} {
			p := newPair(t)
			p.fix("a.md", "agent\n")
			p.fix("new.md", "new\n")
			prepare(p)
			before := p.state()
			p.refuses(p.merge(squash), want)
			p.Expect(p.state(), before)
		}
	}
}

func TestMergeDoesNotBringBackAnAmendedCommit(t *testing.T) {
	p := newPair(t)
	p.fix("a.md", "fixed\n")
	p.Git("commit", "--amend", "-m", "reworded")
	p.Write("b.md", "unsaved and unrelated\n")
	p.Must(p.merge(false))
	p.Expect(subjects(p.Repo)+" "+p.Read("b.md"), "fix a.md; reworded unsaved and unrelated\n")
}

func TestWorkGoesOnAfterASquash(t *testing.T) {
	p := newPair(t)
	for round := range 2 {
		p.fix("a.md", fmt.Sprintln("draft", round))
		p.fix("a.md", fmt.Sprintln("final", round))
		p.Must(p.merge(true))
	}
	p.Expect(p.Git("rev-list", "--count", "HEAD")+" "+p.Read("a.md"), "3 final 1\n")
}

func TestCleanupKnowsASquashMadeByHandAndEditedSince(t *testing.T) {
	p := newPair(t)
	p.fix("a.md", "draft\n")
	p.fix("a.md", "final\n")
	p.agent.Write("build.log", "x")
	_, err := p.w.Cleanup(t.Context(), false)
	p.refuses(err, "unmerged commit", "fix a.md")
	p.Git("merge", "--squash", p.w.Branch)
	p.Commit("squashed")
	p.Commit("edited", "a.md", "mine\n")
	tip := p.Git("rev-parse", "--short", p.w.Branch)
	_, err = p.w.Cleanup(t.Context(), false)
	p.refuses(err, "cleanup would lose:\nignored file build.log")
	p.Must(os.Remove(p.agent.Path("build.log")))
	lost, err := p.w.Cleanup(t.Context(), false)
	p.Must(err)
	p.Expect(fmt.Sprint(lost, p.Git("branch")), "[its last commit, which `git branch NAME "+tip+"` brings back]* main")
	if _, err := Current(p.w.store); !errors.Is(err, ErrNone) {
		t.Errorf("still recorded: %v", err)
	}
}

func TestAWorktreeDeletedByHandCanBeMergedAndCleanedUp(t *testing.T) {
	p := newPair(t)
	p.fix("a.md", "fixed\n")
	p.Must(os.RemoveAll(p.agent.Dir))
	_, err := Ensure(t.Context(), p.w.store, config.Default(), p.Dir, "")
	p.refuses(err, "has been deleted")
	p.Must(p.merge(false))
	_, err = p.w.Cleanup(t.Context(), false)
	p.Must(err)
	p.Expect(p.Read("a.md")+p.Git("branch"), "fixed\n* main")
}
