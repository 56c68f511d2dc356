package git

import (
	"testing"

	"hypervigilant/internal/testkit/gittest"
)

func TestCommittingSeesOnlyACommitInThisCheckout(t *testing.T) {
	r := gittest.New(t)
	r.Commit("first", "sub/a.md", "a\n")
	r.Git("worktree", "add", "../linked")
	r.Write(".git/hooks/pre-commit", gittest.WaitingHook, ".git/hooks/post-checkout", gittest.WaitingHook)
	here, err := Find(r.Dir)
	r.Must(err)
	linked, err := Find(r.Path("../linked"))
	r.Must(err)
	for _, c := range []struct {
		args []string
		want bool
	}{
		{[]string{"commit", "--allow-empty", "-m", "plain"}, true},
		{[]string{"-C", "sub", "--no-pager", "-c", "a.b=c", "commit", "--allow-empty", "-m", "from a folder"}, true},
		{[]string{"-c", "alias.ci=commit", "ci", "--allow-empty", "-m", "by an alias"}, true},
		{[]string{"switch", "-qc", "commit"}, false},
	} {
		finish := r.Hold(c.args...)
		if here.Committing() != c.want || linked.Committing() {
			t.Errorf("git %v: here %v, in another worktree %v", c.args, here.Committing(), linked.Committing())
		}
		finish()
		if here.Committing() {
			t.Errorf("after git %v", c.args)
		}
	}
}
