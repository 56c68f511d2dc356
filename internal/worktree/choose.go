package worktree

import (
	"cmp"
	"context"
	"os"
	"path"
	"slices"
	"strings"

	"hypervigilant/internal/config"
	"hypervigilant/internal/git"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
)

// detached stands for the branch of a detached HEAD. No branch can have this name.
const detached = "HEAD"

// ErrNoneHere means that the project's worktrees are all for other branches than the one that is checked out.
var ErrNoneHere = problem.New("Switch to the branch that the fixes are for.", "the branch that is checked out has no worktree")

// Current returns the watched worktree, or else the oldest, or ErrNone. It may have been deleted by hand.
func Current(st *store.Store) (*Worktree, error) {
	worktrees, err := all(st)
	if len(worktrees) == 0 {
		return nil, cmp.Or(err, ErrNone)
	}
	return cmp.Or(first(worktrees, isWatched), worktrees[0]), nil
}

// At returns the worktree in which the project's folder is root, or ErrNone.
func At(st *store.Store, root string) (*Worktree, error) {
	worktrees, err := all(st)
	if w := first(worktrees, func(w *Worktree) bool { return w.Root == root }); w != nil {
		return w, nil
	}
	return nil, cmp.Or(err, ErrNone)
}

// Ensure returns the worktree that `watch` and `scan` work in, which stays the same until it is cleaned up.
// A new one starts at commit, whatever the state of the checkout, or with no commit at a clean HEAD.
func Ensure(ctx context.Context, st *store.Store, cfg *config.Config, root, commit string) (*Worktree, error) {
	source, worktrees, err := find(st, root)
	if err != nil {
		return nil, err
	}
	if w := first(worktrees, isWatched); w != nil {
		return w, w.enter(source, w.For, true)
	}
	branch, err := checkedOutBranch(ctx, source)
	if err != nil {
		return nil, err
	}
	if w := belongingTo(ctx, worktrees, source, branch, "HEAD"); w != nil {
		return w, w.enter(source, branch, true)
	}
	return create(ctx, st, source, cfg, Record{For: branch, Watched: true}, commit)
}

// ForCommit returns the worktree for fixes to a commit that was made on branch ("" for none). MoveTo is still to be called.
func ForCommit(ctx context.Context, st *store.Store, cfg *config.Config, root, branch, commit string) (*Worktree, error) {
	source, worktrees, err := find(st, root)
	if err != nil {
		return nil, err
	}
	branch = cmp.Or(branch, detached)
	if w := belongingTo(ctx, worktrees, source, branch, commit); w != nil {
		return w, w.enter(source, branch, w.Watched)
	}
	w := first(worktrees, func(w *Worktree) bool { return !w.Watched && !w.isMissing() && w.isIdle(ctx) })
	if w == nil {
		return create(ctx, st, source, cfg, Record{For: branch}, commit)
	}
	if err := w.resume(source); err != nil {
		return nil, err
	}
	// The other branch has its commits already, and they must not follow it to this one.
	if err := w.markMerged(ctx); err != nil {
		return nil, err
	}
	return w, w.enter(source, branch, false)
}

// CheckedOut returns the worktree that a command acts on: that of the branch which is checked out in source.
// Failing that, it is one that the person edits in, whose branch is gone, or that holds nothing.
// Check BelongsTo before changing it.
func CheckedOut(ctx context.Context, st *store.Store, source *git.Repo) (*Worktree, error) {
	worktrees, err := ownWorktrees(st, source)
	if err != nil || len(worktrees) == 0 {
		return Current(st)
	}
	branch, err := checkedOutBranch(ctx, source)
	if err != nil {
		return nil, err
	}
	w := belongingTo(ctx, worktrees, source, branch, "HEAD")
	if w == nil {
		w = first(worktrees, func(w *Worktree) bool { return w.Watched || !w.hasOwner(ctx) && w.isAbandoned(ctx) })
	}
	if w == nil {
		w = first(worktrees, func(w *Worktree) bool {
			own, err := w.unmerged(ctx, "HEAD")
			return err == nil && len(own) == 0 && w.isIdle(ctx)
		})
	}
	if w == nil {
		return nil, ErrNoneHere
	}
	return w, nil
}

// find fails if the state's worktrees were made for another checkout.
func find(st *store.Store, root string) (source *git.Repo, worktrees []*Worktree, err error) {
	if source, err = git.Find(root); err != nil {
		return nil, nil, err
	}
	if worktrees, err = all(st); err != nil {
		return nil, nil, err
	}
	for _, w := range worktrees {
		if err := w.BelongsTo(source); err != nil {
			return nil, nil, err
		}
	}
	return source, worktrees, nil
}

// ownWorktrees leaves out those that were made for another checkout.
func ownWorktrees(st *store.Store, source *git.Repo) ([]*Worktree, error) {
	worktrees, err := all(st)
	return slices.DeleteFunc(worktrees, func(w *Worktree) bool { return w.BelongsTo(source) != nil }), err
}

// enter resumes a recorded worktree, and records what it is now used for.
func (w *Worktree) enter(source *git.Repo, branch string, watched bool) error {
	if err := w.resume(source); err != nil {
		return err
	}
	if w.For != branch || w.Watched != watched {
		w.For, w.Watched = branch, watched
		if err := w.save(); err != nil {
			return err
		}
	}
	return w.makeRoot()
}

// makeRoot is needed because the project may hold nothing that is committed.
func (w *Worktree) makeRoot() error { return os.MkdirAll(w.Root, 0o755) }

// belongingTo finds the worktree of a branch that is at commit, or is nil.
func belongingTo(ctx context.Context, worktrees []*Worktree, source *git.Repo, branch, commit string) *Worktree {
	if w := first(worktrees, func(w *Worktree) bool { return w.For == branch }); w != nil {
		return w
	}
	return first(worktrees, func(w *Worktree) bool { return !w.hasOwner(ctx) && w.follows(ctx, source, branch, commit) })
}

// hasOwner is false if the branch that the work is for was never recorded, or has been renamed or deleted.
func (w *Worktree) hasOwner(ctx context.Context) bool {
	_, err := git.Run(ctx, w.Source, "show-ref", "--quiet", "--verify", "refs/heads/"+w.For)
	return err == nil
}

// follows tells from the history whether work without an owner is for a branch.
func (w *Worktree) follows(ctx context.Context, source *git.Repo, branch, commit string) bool {
	if w.Base == "" {
		return true
	}
	if atBase := w.personsBranches(ctx, "--points-at"); len(atBase) > 0 {
		return slices.Contains(atBase, branch)
	}
	if grewFromBase, _ := source.IsAncestor(ctx, w.Base, commit); grewFromBase {
		return true
	}
	// The base has been amended. If its branch was deleted instead, the work is for nobody.
	return w.For == "" && w.isAbandoned(ctx)
}

// isAbandoned reports a base that none of the person's branches has.
func (w *Worktree) isAbandoned(ctx context.Context) bool {
	return len(w.personsBranches(ctx, "--contains")) == 0
}

// personsBranches lists the branches that stand in a relation to the base, apart from those of agents.
func (w *Worktree) personsBranches(ctx context.Context, relation string) []string {
	out, _ := git.Run(ctx, w.Source, "for-each-ref", "--format=%(refname:lstrip=2)", relation, w.Base, "refs/heads") // a pruned base is on none
	return slices.DeleteFunc(strings.Fields(string(out)), func(name string) bool { return path.Dir(name) == path.Dir(w.Branch) })
}

// isIdle is false in doubt.
func (w *Worktree) isIdle(ctx context.Context) bool {
	pending, err := w.pending(ctx)
	return err == nil && !pending.holdsWork()
}

func isWatched(w *Worktree) bool { return w.Watched }

func checkedOutBranch(ctx context.Context, source *git.Repo) (string, error) {
	branch, err := source.Branch(ctx)
	return cmp.Or(branch, detached), err
}

func first(worktrees []*Worktree, matches func(*Worktree) bool) *Worktree {
	if i := slices.IndexFunc(worktrees, matches); i >= 0 {
		return worktrees[i]
	}
	return nil
}
