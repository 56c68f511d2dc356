package worktree

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hypervigilant/internal/git"
	"hypervigilant/internal/problem"
)

// Merge brings the branch's own commits into the person's checkout, all or none, and
// returns them. The caller holds store.WorktreeLock.
func (w *Worktree) Merge(ctx context.Context, squash bool) ([]Own, error) {
	if err := w.load(); err != nil {
		return nil, err
	}
	source, head, err := w.target(ctx)
	if err != nil {
		return nil, err
	}
	if !w.isMissing() {
		if err := w.makeClean(ctx); err != nil {
			return nil, err
		}
	}
	own, err := w.unmerged(ctx, head)
	if err != nil || len(own) == 0 {
		return nil, err
	}
	if err := w.checkUncommitted(ctx, own); err != nil {
		return nil, err
	}
	if err := w.dropRewritten(ctx, source, head, own); err != nil {
		return nil, err
	}
	if _, conflicts, err := w.tryMerge(ctx, head, w.ref()); err != nil {
		return nil, err
	} else if len(conflicts) > 0 {
		return nil, w.conflict(conflicts)
	}
	ctx = context.WithoutCancel(ctx) // an interrupt must not leave half a merge
	if err := w.merge(ctx, source, own, squash); err != nil {
		return nil, err
	}
	return own, w.markMerged(ctx)
}

// markMerged records that the branch holds nothing of its own.
func (w *Worktree) markMerged(ctx context.Context) (err error) {
	if w.Base, err = git.Line(ctx, w.Source, "rev-parse", "--verify", w.ref()); err != nil {
		return err
	}
	return w.save()
}

// target is the person's checkout, if it can take a merge.
func (w *Worktree) target(ctx context.Context) (source *git.Repo, head string, err error) {
	if source, err = git.Find(w.Source); err != nil {
		return nil, "", err
	}
	if _, err := onBranch(ctx, source); err != nil {
		return nil, "", err
	}
	if _, err := identity(ctx, w.Source); err != nil {
		return nil, "", err
	}
	head, err = source.Head(ctx)
	return source, head, err
}

// checkUncommitted refuses uncommitted work that the merge would touch or commit. Other work may stay.
func (w *Worktree) checkUncommitted(ctx context.Context, own []Own) error {
	out, err := git.Run(ctx, w.Source, "diff-tree", "-r", "--name-only", "-z", own[0].Hash+"^", w.ref())
	if err != nil {
		return err
	}
	incoming := git.Split(out)
	slices.Sort(incoming)
	files, err := uncommitted(ctx, w.Source, "--ignored=matching")
	files = slices.DeleteFunc(files, func(f file) bool {
		_, touched := slices.BinarySearch(incoming, f.path)
		staged := !strings.Contains(" ?!", f.code[:1])
		return !touched && !staged
	})
	if err == nil && len(files) > 0 {
		err = problem.New("Commit or stash them, then merge again.", "uncommitted changes in your checkout are in the way: %s", some(paths(files)))
	}
	return err
}

// dropRewritten keeps the merge from bringing back a commit under the branch's own
// that the person has since amended, squashed or left on another branch.
func (w *Worktree) dropRewritten(ctx context.Context, source *git.Repo, head string, own []Own) error {
	if current, err := source.IsAncestor(ctx, own[0].Hash+"^", head); err != nil || current {
		return err
	}
	if w.isMissing() {
		return problem.New("Pick its commits yourself: `git cherry-pick "+own[0].Hash+"^.."+w.Branch+"`.",
			"branch %s starts from a commit that your branch no longer has, and its worktree has been deleted", w.Branch)
	}
	return w.replay(ctx, own, head)
}

func (w *Worktree) merge(ctx context.Context, source *git.Repo, own []Own, squash bool) error {
	args := []string{"merge", "--quiet", "--ff", "--no-edit", "--no-autostash", "--no-overwrite-ignore"}
	var err error
	if squash {
		if _, err = git.Run(ctx, w.Source, append(args, "--squash", "--no-commit", w.ref())...); err != nil {
			return fmt.Errorf("nothing was merged: %w", err)
		}
		_, err = git.Run(ctx, w.Source, "commit", "--quiet", "--cleanup=whitespace", "--message="+signed(w.squashMessage(own)))
	} else {
		_, err = git.Run(ctx, w.Source, append(args, "--no-squash", "--commit", "--message="+signed("Merge branch '"+w.Branch+"'"), w.ref())...)
	}
	if err == nil {
		return nil
	}
	if squash || source.Operation() != "" {
		if _, undoErr := git.Run(ctx, w.Source, "reset", "--quiet", "--merge"); undoErr != nil {
			return problem.New("Take the merge back with `git reset --merge`.", "%w", errors.Join(err, undoErr))
		}
	}
	return problem.New("Your checkout is as it was. Put right what git or its hook reports, then merge again.", "nothing was merged: %w", err)
}

func (w *Worktree) squashMessage(own []Own) string {
	if len(own) == 1 {
		return own[0].Subject
	}
	const listed = 100
	lines := []string{fmt.Sprintf("Squash %d commits from %s\n", len(own), w.Branch)}
	for _, c := range own[:min(len(own), listed)] {
		lines = append(lines, "- "+c.Subject)
	}
	return strings.Join(lines, "\n")
}
