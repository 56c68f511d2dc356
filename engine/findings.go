package engine

import (
	"context"
	"errors"
	"slices"
	"strings"

	"hypervigilant/engine/intake"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/git"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
	"hypervigilant/internal/worktree"
)

// FindingFilter selects findings. Its zero value selects those that are open here.
type FindingFilter struct {
	All      bool   // also the closed ones, and those of other branches
	File     string // a file or a folder, as the person typed it
	Severity string // the lowest
}

// Findings lists the findings of saves, commits and the reviews that ran here, as the files stand now.
func (e *Engine) Findings(ctx context.Context, filter FindingFilter) (found []finding.Located, err error) {
	within := "."
	if filter.File != "" {
		if within, err = e.Project().Path(filter.File); err != nil {
			return nil, err
		}
	}
	err = e.reading(ctx, func(st *store.Store) error {
		if some, err := st.HasFindings(); err != nil || !some {
			return err
		}
		repo, err := e.repository()
		if err == nil {
			found, err = e.listFindings(ctx, st, repo, filter.All)
		}
		return err
	})
	return slices.DeleteFunc(found, func(l finding.Located) bool {
		return finding.Rank(l.Severity) < finding.Rank(filter.Severity) || within != "." && !strings.HasPrefix(l.Path+"/", within+"/")
	}), err
}

// listFindings is the one count of what is open: `findings`, `status` and the hook's line all use it.
func (e *Engine) listFindings(ctx context.Context, st *store.Store, repo *git.Repo, all bool) ([]finding.Located, error) {
	trees, err := e.findingTrees(ctx, st, repo)
	if err != nil {
		return nil, err
	} else if all {
		return e.tracker(st).All(trees...)
	}
	return e.tracker(st).Open(trees...)
}

// Finding returns one finding in whatever state, as the files stand now.
func (e *Engine) Finding(ctx context.Context, id string) (found finding.Located, err error) {
	err = e.reading(ctx, func(st *store.Store) error {
		found, err = e.findFinding(ctx, st, id)
		return err
	})
	return found, err
}

func (e *Engine) findFinding(ctx context.Context, st *store.Store, id string) (finding.Located, error) {
	repo, err := e.repository()
	if err != nil {
		return finding.Located{}, err
	}
	trees, err := e.findingTrees(ctx, st, repo)
	if err != nil {
		return finding.Located{}, err
	}
	found, err := e.tracker(st).Get(finding.ID(id), trees...)
	if errors.Is(err, finding.ErrUnknown) {
		err = problem.Setup("Run `hypervigilant findings --all` for the ids; to dismiss or reopen one of a review that ran elsewhere, add --conversation NAME.", "%w", err)
	}
	return found, err
}

func (e *Engine) tracker(st *store.Store) *finding.Tracker {
	return finding.NewTracker(st, "", e.Project().Secrets())
}

// repository is nil outside git.
func (e *Engine) repository() (*git.Repo, error) {
	repo, err := git.Find(e.Project().Root)
	if git.IsAbsent(err) {
		return nil, nil
	}
	return repo, err
}

// findingTrees lists where the person works: the watched worktree, if there is one, and last the checkout.
func (e *Engine) findingTrees(ctx context.Context, st *store.Store, repo *git.Repo) ([]finding.Tree, error) {
	p := e.Project()
	checkout, err := intake.FolderTree(ctx, p.Root, repo)
	if err != nil || !p.Config.Worktree.Enabled {
		return []finding.Tree{checkout}, err
	}
	w, err := worktree.Current(st)
	if errors.Is(err, worktree.ErrNone) {
		return []finding.Tree{checkout}, nil
	} else if err != nil {
		return nil, err
	}
	watched, err := intake.FolderTree(ctx, w.Root, nil)
	watched.Branch = w.Branch
	return []finding.Tree{watched, checkout}, err
}
