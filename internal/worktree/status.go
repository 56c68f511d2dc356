package worktree

import (
	"context"

	"hypervigilant/internal/git"
	"hypervigilant/internal/store"
)

// Status is the worktree as `worktree status --json` prints it.
type Status struct {
	Path        string   `json:"path"` // the project's folder in the worktree
	Branch      string   `json:"branch"`
	For         string   `json:"for"` // the person's branch that the work is for; "" if that is not known
	Missing     bool     `json:"missing"`
	Unmerged    []Own    `json:"unmerged"`
	Uncommitted []string `json:"uncommitted"` // from the repository's top
	Rejected    bool     `json:"commit_rejected"`
	Others      []Other  `json:"others"` // for the caller to fill in, from Others
}

// Other is a worktree that holds work for a branch that is not checked out.
type Other struct {
	Path        string `json:"path"`
	Branch      string `json:"branch"`
	For         string `json:"for"`
	Unmerged    int    `json:"unmerged"`
	Uncommitted int    `json:"uncommitted"`
}

// Others lists the worktrees that hold work, leaving out the one whose agent branch is named by except.
// It passes over one that git cannot read, which must not stand in the way of the rest.
func Others(ctx context.Context, st *store.Store, source *git.Repo, except string) []Other {
	worktrees, _ := ownWorktrees(st, source)
	others := []Other{}
	for _, w := range worktrees {
		if w.Branch == except {
			continue
		}
		if other, _ := w.pending(ctx); other.holdsWork() {
			others = append(others, other)
		}
	}
	return others
}

func (o Other) holdsWork() bool { return o.Unmerged+o.Uncommitted > 0 }

// pending counts what the branch that the worktree is for still lacks.
func (w *Worktree) pending(ctx context.Context) (Other, error) {
	target := "HEAD"
	if w.hasOwner(ctx) {
		target = "refs/heads/" + w.For
	}
	own, err := w.unmerged(ctx, target)
	var files []file
	if err == nil && !w.isMissing() {
		files, err = uncommitted(ctx, w.Top)
	}
	return Other{Path: w.Root, Branch: w.Branch, For: w.For, Unmerged: len(own), Uncommitted: len(files)}, err
}

// Status compares the worktree with the person's checkout.
func (w *Worktree) Status(ctx context.Context) (Status, error) {
	s := Status{Path: w.Root, Branch: w.Branch, For: w.For, Missing: w.isMissing(), Unmerged: []Own{}, Uncommitted: []string{}, Others: []Other{}}
	own, err := w.unmerged(ctx, "HEAD")
	s.Unmerged = append(s.Unmerged, own...)
	if err != nil || s.Missing {
		return s, err
	}
	files, err := uncommitted(ctx, w.Top)
	s.Uncommitted, s.Rejected = paths(files), len(w.Owed) > 0 && len(files) > 0
	return s, err
}

// Diff is the patch that Merge would bring.
func (w *Worktree) Diff(ctx context.Context) (string, error) {
	own, err := w.unmerged(ctx, "HEAD")
	if err != nil || len(own) == 0 {
		return "", err
	}
	from := own[0].Hash + "^"
	// The person may have merged their branch into this one since.
	if fork, err := git.Line(ctx, w.Source, "merge-base", "HEAD", w.ref()); err == nil {
		if _, err := git.Run(ctx, w.Source, "merge-base", "--is-ancestor", from, fork); err == nil {
			from = fork
		}
	}
	patch, err := git.Run(ctx, w.Source, "diff-tree", "--patch", "--find-renames", from, w.ref())
	return string(patch), err
}
