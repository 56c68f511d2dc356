package engine

import (
	"context"
	"errors"
	"maps"
	"slices"

	"hypervigilant/deliver"
	"hypervigilant/engine/review"
	"hypervigilant/internal/event"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/store"
)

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

func (e *Engine) learnFromDismissal(ctx context.Context, reason string, dismissed []finding.Located) error {
	if reason == "" {
		return nil
	}
	return e.writing(ctx, func(st *store.Store) error {
		e.memory(st).LearnFromDismissal(reason, issuesOf(dismissed))
		return nil
	})
}

func (e *Engine) forgetDismissals(ctx context.Context, reopened []finding.Located) error {
	return e.writing(ctx, func(st *store.Store) error { return e.memory(st).ForgetDismissals(issuesOf(reopened)) })
}

func issuesOf(findings []finding.Located) (issues []event.Issue) {
	for _, l := range findings {
		issues = append(issues, l.Issue)
	}
	return issues
}
