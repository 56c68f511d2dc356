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
	subject := repo
	if opts.Dirty {
		if subject, err = repo.AllAdded(ctx); err != nil {
			return err
		}
		defer subject.Close()
	}
	var r *review.Review
	var secrets []string
	read := func(st *store.Store) (err error) {
		if r, err = review.Read(ctx, p, subject, p.Selection(p.Root).In(repo.Repo).Access(st), opts, result); err == nil {
			secrets, err = st.RenamedSecrets()
		}
		return err
	}
	send := func(p *parts, runner *deliver.Runner) error {
		checkout := p.folderIn(repo, p.project.Root, "")
		if err := checkout.Guard.Access().RememberSecrets(secrets...); err != nil {
			return err
		}
		return r.Run(ctx, runner, checkout)
	}
	if e.opts.DryRun { // one copy of the state serves for both
		return e.withRunner(ctx, func(p *parts, runner *deliver.Runner) error {
			if err := read(p.store); err != nil || r.IsEmpty() {
				return err
			}
			return send(p, runner)
		})
	}
	// A review that finds nothing to send makes no state, so without one the renamed secrets are gathered in a copy.
	open := p.ScratchStore
	if store.Exists(p.StateDir) {
		open = p.OpenStore
	}
	if err := e.withStore(ctx, open, read); err != nil || r.IsEmpty() && r.IsNameless() {
		return err
	}
	return e.withRunner(ctx, send)
}
