package engine

import (
	"context"

	"hypervigilant/deliver"
	"hypervigilant/engine/review"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
)

// Findings lists the open findings of saves, commits and the reviews that ran here.
func (e *Engine) Findings(ctx context.Context) (open []store.Finding, err error) {
	err = e.reading(ctx, func(st *store.Store) error {
		open, err = st.OpenFindings()
		return err
	})
	return open, err
}

// Dismiss closes a finding in the named review or, without a name, wherever this folder knows it.
func (e *Engine) Dismiss(ctx context.Context, id, why, reviewName string) (dismissed []store.Finding, err error) {
	err = e.writing(ctx, func(st *store.Store) error {
		scopes := []string{reviewName}
		if reviewName == "" {
			if scopes, err = st.FindingScopes(id); err != nil {
				return err
			}
		}
		if len(scopes) == 0 {
			return problem.Setup("Run `hypervigilant findings` for the ids; add --conversation NAME for a review that ran elsewhere.",
				"%w %q", finding.ErrUnknown, id)
		}
		for _, scope := range scopes {
			f, err := e.dismissIn(ctx, st, scope, id, why)
			if err != nil {
				return err
			}
			dismissed = append(dismissed, f)
		}
		e.refreshHookLine(st)
		return nil
	})
	return dismissed, err
}

func (e *Engine) dismissIn(ctx context.Context, st *store.Store, scope, id, why string) (f store.Finding, err error) {
	if scope == "" {
		return e.partsOf(st).findings.Dismiss(id, why)
	}
	err = e.withRunner(ctx, func(p *parts, runner *deliver.Runner) error {
		checkout, err := p.openFolder(ctx, p.project.Root, "")
		if err == nil {
			f, err = review.Dismiss(ctx, runner, checkout, scope, id, why)
		}
		return err
	})
	return f, err
}
