// Package worktree keeps the agent's work out of the person's checkout: on a branch of its own,
// in a linked git worktree beside the repository.
//
// Each of the person's branches that has unmerged fixes has its own worktree and agent branch, so
// fixes for one never stand in the way of another. One that holds nothing is used again.
// ForCommit, Ensure and CheckedOut pick the worktree for a commit, for a watcher and for a command.
// A turn then goes MoveTo, the agent's writes, Commit; the person ends with Merge and Cleanup.
//
// Whoever changes a worktree holds store.WorktreeLock.
package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"hypervigilant/internal/git"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
)

// ErrNone means that the project has no worktree.
var ErrNone = problem.New("Run this in your own checkout. With `[worktree] enabled = true`, `watch`, `scan` and the commit hook create one.", "this project has no worktree")

// Worktree is one of a project's linked worktrees.
type Worktree struct {
	Record
	Root  string // the project's folder inside it
	store *store.Store
	moved *Record // where the two checkouts are now, if not where they were recorded
}

func (w *Worktree) ref() string { return "refs/heads/" + w.Branch }

// BelongsTo fails if the state folder was copied here from another checkout, which is the one
// that a merge would change. A checkout that has moved keeps its worktree, once git has found that again.
func (w *Worktree) BelongsTo(source *git.Repo) error {
	if sameFile(w.Source, source.Top) {
		return nil
	}
	cure := "Finish its work there, or run `hypervigilant worktree cleanup --discard` here to forget it."
	if _, err := os.Stat(w.Source); errors.Is(err, os.ErrNotExist) {
		top := w.topBeside(source)
		if repo, err := git.Find(top); err == nil && sameFile(repo.CommonDir, source.CommonDir) {
			w.moved = &Record{Source: source.Top, Top: repo.Top}
			return w.load()
		}
		cure = fmt.Sprintf("If you have moved the checkout, run `git worktree repair %q`. `hypervigilant worktree cleanup --discard` forgets the worktree.", top)
	}
	return problem.New(cure, "the worktree %s was made for the checkout at %s", w.Top, w.Source)
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func (w *Worktree) isMissing() bool {
	_, err := os.Stat(filepath.Join(w.Top, ".git"))
	return errors.Is(err, os.ErrNotExist)
}

// open finds the worktree's checkout.
func (w *Worktree) open() (*git.Repo, error) {
	if err := w.load(); err != nil {
		return nil, err
	}
	if w.isMissing() {
		return nil, problem.New("Run `hypervigilant worktree merge` if its branch holds work that you want, then `hypervigilant worktree cleanup`.",
			"the worktree %s has been deleted", w.Top)
	}
	return git.Find(w.Top)
}

// ready is open, and also fails unless the worktree is on its branch with no git operation under way.
func (w *Worktree) ready(ctx context.Context) (*git.Repo, error) {
	repo, err := w.open()
	if err != nil {
		return nil, err
	}
	branch, err := onBranch(ctx, repo)
	if err == nil && branch != w.Branch {
		err = problem.New("Switch it back with `git switch "+w.Branch+"`.", "the worktree %s is on branch %s", w.Top, branch)
	}
	return repo, err
}

// resume fails unless a recorded worktree is still there and belongs to source. It records where it has moved.
func (w *Worktree) resume(source *git.Repo) error {
	if err := w.BelongsTo(source); err != nil {
		return err
	}
	if _, err := w.open(); err != nil || w.moved == nil {
		return err
	}
	return w.save()
}
