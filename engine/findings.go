package engine

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"hypervigilant/deliver"
	"hypervigilant/engine/intake"
	"hypervigilant/engine/review"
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

// Dismiss closes findings for good, and keeps the reason as a lesson.
// With the name of a review they may be ones that only its conversation knows.
func (e *Engine) Dismiss(ctx context.Context, ids []string, why, reviewName string) ([]finding.Located, error) {
	dismissed, err := e.decide(ctx, ids, reviewName, func(tr *finding.Tracker, id string) (store.Finding, error) { return tr.Dismiss(id, why) })
	if err != nil {
		return dismissed, err
	}
	return dismissed, e.learnFromDismissal(ctx, why, dismissed)
}

// Reopen takes back the dismissal or resolution of findings.
func (e *Engine) Reopen(ctx context.Context, ids []string, reviewName string) ([]finding.Located, error) {
	reopened, err := e.decide(ctx, ids, reviewName, (*finding.Tracker).Reopen)
	if err != nil {
		return reopened, err
	}
	return reopened, e.forgetDismissals(ctx, reopened)
}

// decide changes findings here, and in the conversation of each review that holds one. An unknown id stops it before any change.
func (e *Engine) decide(ctx context.Context, given []string, reviewName string, decision review.Decision) (decided []finding.Located, err error) {
	var ids []string
	for _, id := range given {
		if !slices.Contains(ids, finding.ID(id)) {
			ids = append(ids, finding.ID(id))
		}
	}
	err = e.writing(ctx, func(st *store.Store) error {
		defer e.refreshHookLine(ctx, st)
		byReview, err := e.reviewsOf(ctx, st, ids, reviewName)
		if err != nil {
			return err
		}
		for _, name := range slices.Sorted(maps.Keys(byReview)) {
			if err := e.decideInReview(ctx, name, byReview[name], reviewName != "", decision); err != nil {
				return err
			}
		}
		for _, id := range ids {
			if _, err := decision(e.tracker(st), id); err != nil {
				return err
			}
			l, err := e.findFinding(ctx, st, id)
			if err != nil {
				return err
			}
			decided = append(decided, l)
		}
		return nil
	})
	return decided, err
}

// reviewsOf sorts ids by the reviews that hold them.
func (e *Engine) reviewsOf(ctx context.Context, st *store.Store, ids []string, named string) (map[string][]string, error) {
	if named != "" {
		return map[string][]string{named: ids}, nil
	}
	byReview := map[string][]string{}
	for _, id := range ids {
		l, err := e.findFinding(ctx, st, id)
		if err != nil {
			return nil, err
		}
		for name := range l.Reviews {
			byReview[name] = append(byReview[name], id)
		}
	}
	return byReview, nil
}

// decideInReview passes over a review that the server no longer has, unless the person named it.
func (e *Engine) decideInReview(ctx context.Context, name string, ids []string, named bool, decision review.Decision) error {
	return e.withRunner(ctx, func(p *parts, runner *deliver.Runner) error {
		checkout, err := p.openFolder(ctx, p.project.Root, "")
		if err == nil {
			err = review.Decide(ctx, runner, checkout, name, ids, decision)
		}
		if errors.Is(err, review.ErrUnknown) && !named {
			return nil
		}
		return err
	})
}
