package worktree

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"hypervigilant/internal/change"
	"hypervigilant/internal/config"
	"hypervigilant/internal/git"
	"hypervigilant/internal/store"
	"hypervigilant/internal/testkit/gittest"
)

// hooked is a checkout whose commits get fixes.
type hooked struct {
	gittest.Repo
	t     *testing.T
	store *store.Store
}

func newHooked(t *testing.T) hooked {
	r := gittest.New(t)
	r.Commit("first", "a.md", "a\n")
	st, err := store.Open(t.TempDir())
	r.Must(err)
	t.Cleanup(func() { _ = st.Close() })
	return hooked{r, t, st}
}

// commit makes the person's commit, and returns the worktree that is ready for its fixes.
func (h hooked) commit(text string) pair {
	h.t.Helper()
	commit := h.Commit(text, "a.md", text+"\n")
	w, err := ForCommit(h.t.Context(), h.store, config.Default(), h.Dir, h.Git("branch", "--show-current"), commit)
	h.Must(err)
	h.Must(w.MoveTo(h.t.Context(), commit))
	return pair{h.Repo, h.t, w, h.At("../.hypervigilant-worktrees/repo/" + filepath.Base(w.Top))}
}

func (h hooked) source() *git.Repo {
	source, err := git.Find(h.Dir)
	h.Must(err)
	return source
}

func (h hooked) checkedOut() (*Worktree, error) {
	return CheckedOut(h.t.Context(), h.store, h.source())
}

func (h hooked) expectCheckedOut(want pair) {
	h.t.Helper()
	w, err := h.checkedOut()
	h.Must(err)
	h.Expect(w.Branch, want.w.Branch)
}

func TestEachBranchHasItsOwnFixes(t *testing.T) {
	h := newHooked(t)
	main := h.commit("on main")
	main.fix("a.md", "fixed for main\n")
	h.Git("switch", "-c", "topic")
	if _, err := h.checkedOut(); !errors.Is(err, ErrNoneHere) {
		t.Fatalf("a new branch has a worktree: %v", err)
	}
	topic := h.commit("on topic")
	topic.fix("b.md", "for topic\n")
	h.Expect(subjects(topic.agent), "fix b.md; on topic; on main; first")
	h.expectCheckedOut(topic)
	h.Expect(fmt.Sprint(Others(t.Context(), h.store, h.source(), topic.w.Branch)), fmt.Sprint([]Other{{main.w.Root, main.w.Branch, "main", 1, 0}}))

	h.Git("branch", "-m", "renamed")
	h.Expect(h.commit("more").w.Branch, topic.w.Branch)
	h.Git("switch", "main")
	h.expectCheckedOut(main)
	h.Must(main.merge(false))
	h.Expect(subjects(h.Repo), "fix a.md; on main; first")
}

func TestAWorktreeThatHoldsNothingIsUsedAgain(t *testing.T) {
	h := newHooked(t)
	h.Git("switch", "-c", "topic")
	topic := h.commit("on topic")
	topic.fix("a.md", "fixed\n")
	h.Git("merge", topic.w.Branch)
	h.Git("switch", "main")
	main := h.commit("on main")
	h.Expect(main.w.Branch, topic.w.Branch)
	h.Expect(subjects(main.agent), "on main; first")
}

func TestFixesForADeletedBranchWaitForACommand(t *testing.T) {
	h := newHooked(t)
	h.Git("switch", "-c", "topic")
	topic := h.commit("on topic")
	topic.fix("a.md", "fixed\n")
	h.Git("switch", "main")
	h.Git("branch", "-D", "topic")
	main := h.commit("on main")
	h.Expect(subjects(main.agent), "on main; first")
	_, err := main.w.Cleanup(t.Context(), false)
	h.Must(err)
	h.expectCheckedOut(topic)
}

func TestARecordWithoutABranchGoesToTheBranchOfItsBase(t *testing.T) {
	h := newHooked(t)
	main := h.commit("on main")
	main.fix("a.md", "fixed\n")
	main.w.For = ""
	h.Must(main.w.save())
	h.Git("switch", "-c", "topic")
	if _, err := h.checkedOut(); err != nil {
		t.Fatalf("a branch at the same commit may be the one: %v", err)
	}
	h.Commit("elsewhere", "b.md", "b\n")
	if _, err := h.checkedOut(); !errors.Is(err, ErrNoneHere) {
		t.Fatalf("the fixes for main are taken on topic: %v", err)
	}
	h.Expect(subjects(h.commit("on topic").agent), "on topic; elsewhere; on main; first")
	h.Git("switch", "main")
	h.expectCheckedOut(main)
	h.Git("branch", "-D", "topic")
	h.Git("commit", "--amend", "-m", "reworded")
	h.expectCheckedOut(main)
}

func (h hooked) journal(p pair, name, text string) {
	p.agent.Write(name, text)
	write := store.Write{Turn: 7, Kind: store.AgentWrite, Root: p.w.Root, Path: name, After: change.NewVersion([]byte(text))}
	h.Must(h.store.Update(func(tx *store.Tx) error {
		return errors.Join(tx.BeginWrite(&write), tx.SetStage(&write, store.Done), tx.EndWrite(write.ID))
	}))
}

func TestLeftoversAreTheAgentsWritesOnly(t *testing.T) {
	h := newHooked(t)
	p := h.commit("second")
	h.journal(p, "a.md", "agent\n")
	h.journal(p, "b.md", "agent\n")
	p.agent.Write("b.md", "edited by the person\n", "c.md", "the person's\n")
	h.Must(CommitLeftovers(t.Context(), h.store, h.source()))
	h.Expect(p.agent.Git("show", "--format=%s", "--name-only"), "Keep the edits of turn 7, which was interrupted\n\na.md")
	h.Expect(p.agent.Git("status", "--short"), "?? b.md\n?? c.md")
}

func TestWorktreesFollowAMovedCheckout(t *testing.T) {
	h := newHooked(t)
	p := h.commit("second")
	h.journal(p, "a.md", "agent\n")
	moved := h.At("../renamed")
	h.Must(os.Rename(h.Dir, moved.Dir))
	h.Repo = moved
	h.Must(Follow(t.Context(), h.store, h.Dir))
	root, err := MadeFor(h.store)
	h.Must(err)
	h.Expect(root, h.Dir)
	h.Must(CommitLeftovers(t.Context(), h.store, h.source()))
	h.Must(p.merge(false))
	h.Expect(h.Read("a.md"), "agent\n")
}
