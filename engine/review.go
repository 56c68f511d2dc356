package engine

import (
	"context"

	"hypervigilant/deliver"
	"hypervigilant/engine/review"
	"hypervigilant/gitwatch"
	"hypervigilant/internal/report"
	"hypervigilant/internal/store"
)

// Review sends a commit, a range, the index or the working tree to the agent. It fills in result as far as it gets,
// and leaves the outcome to the result's Conclude.
func (e *Engine) Review(ctx context.Context, opts review.Options, result *report.Report) error {
	p := e.Project()
	repo, err := gitwatch.Open(ctx, p.Root)
	if err != nil {
		return err
	}
	defer repo.Close()
	if opts.Dirty {
		if repo, err = repo.AllAdded(ctx); err != nil {
			return err
		}
		defer repo.Close()
	}
	// A review that finds nothing to send makes no state, so without one the renamed secrets are gathered in a copy.
	open := p.ScratchStore
	if store.Exists(p.StateDir) && !e.opts.DryRun {
		open = p.OpenStore
	}
	var r *review.Review
	var secrets []string
	err = e.withStore(ctx, open, func(st *store.Store) (err error) {
		if r, err = review.Read(ctx, p, repo, p.Selection(p.Root).Access(st), opts, result); err == nil {
			secrets, err = st.RenamedSecrets()
		}
		return err
	})
	if err != nil || r.IsEmpty() && (r.IsNameless() || e.opts.DryRun) {
		return err
	}
	return e.withRunner(ctx, func(p *parts, runner *deliver.Runner) error {
		checkout, err := p.openFolder(ctx, p.project.Root, "")
		if err != nil {
			return err
		}
		if err := checkout.Guard.Access().RememberSecrets(secrets...); err != nil {
			return err
		}
		return r.Run(ctx, runner, checkout)
	})
}
