package worktree

import (
	"context"

	"hypervigilant/internal/git"
)

// Status is the worktree as `worktree status --json` prints it.
type Status struct {
	Path        string   `json:"path"` // the project's folder in the worktree
	Branch      string   `json:"branch"`
	Missing     bool     `json:"missing"`
	Unmerged    []Own    `json:"unmerged"`
	Uncommitted []string `json:"uncommitted"` // from the repository's top
	Rejected    bool     `json:"commit_rejected"`
}

// Status compares the worktree with the person's checkout.
func (w *Worktree) Status(ctx context.Context) (Status, error) {
	s := Status{Path: w.Root, Branch: w.Branch, Missing: w.isMissing(), Unmerged: []Own{}, Uncommitted: []string{}}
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
