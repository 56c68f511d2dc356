package hooks

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hypervigilant/internal/git"
	"hypervigilant/internal/testkit/gittest"
)

// withoutHooks commits as a tool that runs no hooks does, long enough ago for none to be expected.
func withoutHooks(t *testing.T, r gittest.Repo, message string) {
	t.Setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
	r.Git("-c", "core.hooksPath=none", "commit", "--allow-empty", "-m", message)
}

func caughtUp(t *testing.T, r gittest.Repo, p *Project) string {
	r.Must(p.CatchUp(t.Context()))
	return queued(r, p)
}

func TestCommitsThatRanNoHookAreQueuedOnceAndInOrder(t *testing.T) {
	r := gittest.New(t)
	withoutHooks(t, r, "before the install")
	p, _ := install(t, r, "")
	r.Commit("one")
	withoutHooks(t, r, "two")
	withoutHooks(t, r, "three")
	r.Git("switch", "-c", "topic")
	r.Commit("four")
	r.Git("update-ref", "HEAD", r.Git("commit-tree", "-p", "HEAD", "-m", "five", "HEAD^{tree}"))
	const want = "commit one on main; commit two on main; commit three on main; commit four on topic; commit five on topic"
	r.Expect(caughtUp(t, r, p), want)
	r.Git("switch", "main")
	r.Expect(caughtUp(t, r, p), want)
	if marks, _ := os.ReadDir(filepath.Join(p.dir, hookedDir)); p.Behind() || len(marks) > 0 {
		t.Errorf("behind: %v, marks left: %v", p.Behind(), marks)
	}
}

func TestASkippedCommitIsNotCaughtUp(t *testing.T) {
	r := gittest.New(t)
	r.Commit("first")
	p, _ := install(t, r, "")
	withoutHooks(t, r, "missed")
	t.Setenv(git.SkipVariable, "1")
	r.Commit("skipped")
	r.Expect(caughtUp(t, r, p), "commit missed on main")
}

func TestACommitIsLeftToItsHookAtFirst(t *testing.T) {
	r := gittest.New(t)
	r.Commit("first")
	p, _ := install(t, r, "")
	r.Write(".git/slow/post-commit", gittest.WaitingHook)
	t.Setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
	finish := r.Hold("-c", "core.hooksPath=.git/slow", "commit", "--allow-empty", "-m", "slow")
	r.Expect(caughtUp(t, r, p), "")
	finish()
	r.Expect(caughtUp(t, r, p), "commit slow on main")
}

func TestNothingIsCaughtUpWhileAHookIsMissing(t *testing.T) {
	r := gittest.New(t)
	r.Commit("first")
	p, _ := install(t, r, "")
	r.Must(os.Remove(r.Path(".git/hooks/post-commit")))
	withoutHooks(t, r, "perhaps meant to be skipped")
	r.Expect(caughtUp(t, r, p), "")
}

func TestEachCommitOfGitAmIsQueued(t *testing.T) {
	r := gittest.New(t)
	r.Commit("first", "a.md", "a\n")
	r.Commit("one", "1.md", "1\n")
	r.Commit("two", "2.md", "2\n")
	mail := r.Git("format-patch", "--stdout", "-2") + "\n"
	r.Git("reset", "--hard", "HEAD~2")
	p, _ := install(t, r, "")
	_, err := r.Try(mail, "am")
	r.Must(err)
	r.Expect(caughtUp(t, r, p), "pick one on main; pick two on main")
}

func TestALefthookFileAloneDoesNotStopTheInstall(t *testing.T) {
	r := gittest.New(t)
	r.Commit("first", "lefthook.yml", "pre-commit:\n")
	p, status := install(t, r, "")
	r.Commit("second")
	r.Expect(status.Owner+queued(r, p), "commit second on main")

	r = gittest.New(t)
	r.Write("lefthook.yml", "pre-commit:\n", ".git/hooks/pre-commit", "#!/bin/sh\nlefthook run pre-commit\n")
	if _, status = install(t, r, ""); status.Fires() || !strings.Contains(status.Owner, "lefthook") {
		t.Errorf("with lefthook installed: %+v", status)
	}
}
