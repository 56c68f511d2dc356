package worktree

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hypervigilant/internal/git"
	"hypervigilant/internal/problem"
)

// squashDepth is how far back a squash merge is looked for.
const squashDepth = 30

// MoveTo puts the branch on commit, with its own unmerged commits on top.
// When it fails, the worktree is as it was and must not be written to.
func (w *Worktree) MoveTo(ctx context.Context, commit string) error {
	if err := w.makeClean(ctx); err != nil {
		return err
	}
	own, err := w.unmerged(ctx, commit)
	if err != nil {
		return err
	}
	if err := w.tryReplay(ctx, own, commit); err != nil {
		return err
	}
	if err := w.replay(ctx, own, commit); err != nil {
		return err
	}
	return w.makeRoot()
}

// makeClean commits what is owed, and fails unless the worktree is then clean and on its branch.
func (w *Worktree) makeClean(ctx context.Context) error {
	if _, err := w.Commit(ctx, nil, ""); err != nil {
		return err
	}
	if _, err := w.ready(ctx); err != nil {
		return err
	}
	files, err := uncommitted(ctx, w.Top)
	if err == nil && len(files) > 0 {
		err = problem.New("Commit or discard them in "+w.Top+".", "the worktree has uncommitted changes: %s", some(paths(files)))
	}
	return err
}

// Own is a commit of the branch that the person's checkout lacks.
type Own struct {
	Hash    string `json:"hash"`
	Subject string `json:"subject"`
}

// unmerged lists, oldest first, the branch's own commits whose work target lacks.
func (w *Worktree) unmerged(ctx context.Context, target string) ([]Own, error) {
	args := []string{"log", "-z", "--reverse", "--first-parent", "--no-show-signature", "--ignore-missing", "--format=%H %s", w.ref(), "^" + target}
	if w.Base != "" {
		args = append(args, "^"+w.Base)
	}
	out, err := git.Run(ctx, w.Source, append(args, "--")...)
	var own []Own
	for _, line := range git.Split(out) {
		hash, subject, _ := strings.Cut(line, " ")
		own = append(own, Own{hash, subject})
	}
	if err != nil || len(own) == 0 {
		return nil, err
	}
	if squashed, err := w.isSquashed(ctx, target); err != nil || squashed {
		return nil, err
	}
	return own, nil
}

// isSquashed looks for a commit in target's recent history to which merging the branch adds nothing.
func (w *Worktree) isSquashed(ctx context.Context, target string) (bool, error) {
	out, err := git.Run(ctx, w.Source, "log", "-z", "--first-parent", "--no-show-signature", "--format=%H %T",
		"--max-count="+strconv.Itoa(squashDepth), target, "^"+w.ref(), "--")
	if err != nil {
		return false, err
	}
	for _, line := range git.Split(out) {
		commit, tree, _ := strings.Cut(line, " ")
		merged, conflicts, err := w.tryMerge(ctx, commit, w.ref())
		if err != nil {
			return false, err
		}
		if len(conflicts) == 0 {
			// Older commits can only lack more, or the work has been reverted on purpose.
			return merged == tree, nil
		}
	}
	return false, nil
}

// tryMerge merges other into commit without touching any checkout.
func (w *Worktree) tryMerge(ctx context.Context, commit, other string) (tree string, conflicts []string, err error) {
	out, err := git.Run(ctx, w.Source, "merge-tree", "--write-tree", "--allow-unrelated-histories", "--name-only", "--no-messages", "-z", commit, other)
	fields := git.Split(out)
	if len(fields) > 0 && git.IsHash(fields[0]) {
		if git.IsNo(err) && len(fields) == 1 {
			fields = append(fields, "a renamed folder")
		}
		return fields[0], slices.Compact(fields[1:]), nil
	}
	return "", nil, problem.New("The worktree needs git 2.38 or newer.", "cannot try the merge: %w", err)
}

// tryReplay finds a replay's conflicts without touching the worktree. A rebase that stopped at one would
// stay half done, were this program killed before it could abort.
func (w *Worktree) tryReplay(ctx context.Context, own []Own, commit string) error {
	tree := commit + "^{tree}"
	for _, pick := range own {
		// Between two children of one parent, a merge is a cherry-pick.
		sibling, err := git.Line(ctx, w.Source, "commit-tree", "--no-gpg-sign", "-m", "Rehearsal", "-p", pick.Hash+"^", tree)
		if err != nil {
			return err
		}
		var conflicts []string
		if tree, conflicts, err = w.tryMerge(ctx, sibling, pick.Hash); err != nil {
			return err
		} else if len(conflicts) > 0 {
			return w.conflict(conflicts)
		}
	}
	return nil
}

// replay moves the clean worktree's branch to commit and applies own on top.
func (w *Worktree) replay(ctx context.Context, own []Own, commit string) error {
	ctx = context.WithoutCancel(ctx) // half a rebase would block every later turn
	upstream := w.ref()
	if len(own) > 0 {
		upstream = own[0].Hash + "^"
	}
	start, err := git.Line(ctx, w.Top, "rev-parse", "--verify", upstream)
	if err == nil && start != commit {
		err = w.rebase(ctx, "--quiet", "--merge", "--empty=drop", "--no-autosquash", "--no-autostash",
			"--no-update-refs", "--no-fork-point", "--onto", commit, start)
	}
	if err == nil {
		w.Base = commit
		return w.save()
	}
	out, _ := git.Run(ctx, w.Top, "diff", "--name-only", "--diff-filter=U", "-z")
	if conflicts := git.Split(out); len(conflicts) > 0 {
		err = w.conflict(conflicts)
	} else {
		err = fmt.Errorf("cannot move branch %s: %w", w.Branch, err)
	}
	if repo, findErr := git.Find(w.Top); findErr == nil && repo.Operation() != "" {
		if abortErr := w.rebase(ctx, "--abort"); abortErr != nil {
			return errors.Join(err, abortErr)
		}
	}
	return err
}

func (w *Worktree) rebase(ctx context.Context, args ...string) error {
	cmd := git.Command(ctx, w.Top, append([]string{"-c", "rerere.enabled=false", "rebase"}, args...)...)
	cmd.Env = append(cmd.Env, "GIT_REFLOG_ACTION="+git.ReflogAction)
	_, err := git.Output(cmd)
	return err
}

func (w *Worktree) conflict(files []string) error {
	return problem.New("Nothing was changed. Settle it with `git merge "+w.Branch+"`, or drop the branch with `hypervigilant worktree cleanup --discard`.",
		"branch %s conflicts with your work in: %s", w.Branch, some(files))
}
