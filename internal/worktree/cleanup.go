package worktree

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hypervigilant/internal/git"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/selection"
	"hypervigilant/internal/store"
)

// Cleanup removes the worktree, its branch and its snapshots, and returns what went
// with them. Unless told to discard, it refuses to lose anything, files that git ignores included.
func (w *Worktree) Cleanup(ctx context.Context, discard bool) (lost []string, err error) {
	release, err := w.store.Own("worktree cleanup")
	if err != nil {
		return nil, err
	}
	defer release()
	unlock, err := w.store.Lock(ctx, store.WorktreeLock)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := w.load(); err != nil {
		return nil, err
	}
	work, ignored, err := w.contents(ctx)
	if err != nil && !discard {
		return nil, problem.New("`hypervigilant worktree cleanup --discard` removes it all the same.", "cannot tell what the worktree holds: %w", err)
	}
	if lost = slices.Concat(work, ignored); len(lost) > 0 && !discard {
		return nil, problem.New(w.cleanupCure(work, ignored), "cleanup would lose:\n%s", strings.Join(lost, "\n"))
	}
	// A merge that has been taken back leaves work that only the branch holds.
	if tip, err := git.Line(ctx, w.Source, "rev-list", "--max-count=1", "--abbrev-commit", w.ref(), "^HEAD", "--"); err == nil && tip != "" {
		lost = append(lost, "its last commit, which `git branch NAME "+tip+"` brings back")
	}
	if err := w.remove(context.WithoutCancel(ctx)); err != nil {
		return nil, err
	}
	return lost, w.Forget()
}

func (w *Worktree) cleanupCure(work, ignored []string) string {
	var steps []string
	if len(work) > 0 {
		steps = append(steps, "run `hypervigilant worktree merge`")
	}
	if len(ignored) > 0 {
		steps = append(steps, "move the ignored files that you want out of "+w.Top)
	}
	return "First " + strings.Join(steps, " and ") + ", or add --discard."
}

// contents describes what exists only in the worktree or on its branch.
func (w *Worktree) contents(ctx context.Context) (work, ignored []string, err error) {
	own, err := w.unmerged(ctx, "HEAD")
	for _, c := range own {
		work = append(work, "unmerged commit "+c.Hash[:10]+" "+c.Subject)
	}
	if err != nil || w.isMissing() {
		return work, nil, err
	}
	stray, err := git.Run(ctx, w.Top, "log", "-z", "--no-show-signature", "--format=commit on no branch %h %s", "HEAD", "--not", "--branches", "--")
	if err != nil {
		return work, nil, err
	}
	work = append(work, git.Split(stray)...)
	files, err := uncommitted(ctx, w.Top, "--ignored=matching")
	for _, f := range files {
		switch {
		case f.code == "!!" && strings.Contains(f.path, selection.TempPrefix): // a replaced file that the guard holds
		case f.code == "!!":
			ignored = append(ignored, "ignored file "+f.path)
		case f.code == "??":
			work = append(work, "untracked file "+f.path)
		default:
			work = append(work, "uncommitted change to "+f.path)
		}
	}
	return work, ignored, err
}

// remove copes with a folder, a registration or a branch that is gone already.
func (w *Worktree) remove(ctx context.Context) error {
	list, err := git.Run(ctx, w.Source, "worktree", "list", "--porcelain", "-z")
	if err != nil {
		return err
	}
	if slices.Contains(git.Split(list), "worktree "+filepath.ToSlash(w.Top)) {
		if _, err := git.Run(ctx, w.Source, "worktree", "remove", "--force", "--", w.Top); err != nil {
			return err
		}
	}
	parent := filepath.Dir(w.Top)
	for _, dir := range []string{w.Top, parent, filepath.Dir(parent)} {
		_ = os.Remove(dir) // the folders that we made, if they are empty
	}
	if _, err := git.Run(ctx, w.Source, "show-ref", "--quiet", "--verify", w.ref()); git.IsNo(err) {
		return nil
	}
	_, err = git.Run(ctx, w.Source, "branch", "--quiet", "-D", "--", w.Branch)
	return err
}
