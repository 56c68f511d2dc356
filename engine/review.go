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
	watched := p.Selection(p.Root).In(repo.Repo)
	var r *review.Review
	var secrets []string
	read := func(st *store.Store) (err error) {
		if r, err = review.Read(ctx, p, subject, watched.Access(st), opts, result); err == nil {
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
			if err := read(p.store); err != nil {
				return err
			} else if !r.IsEmpty() {
				return send(p, runner) // the messages stand in for the result
			}
			result.Note = review.UncommittedNote(ctx, repo, watched, opts)
			return nil
		})
	}
	// In a large tree the note takes longer than all else but the model, so it is made beside the turns.
	note := make(chan string, 1)
	go func() { note <- review.UncommittedNote(ctx, repo, watched, opts) }()
	defer func() { result.Note = <-note }()
	// A review that finds nothing to send makes no state, so without one the renamed secrets are gathered in a copy.
	open := p.ScratchStore
	if store.Exists(p.StateDir) {
		open = p.OpenStore
	}
	// The store stays open meanwhile, since closing it waits for the disk.
	return e.withStore(ctx, open, func(st *store.Store) error {
		if err := read(st); err != nil || r.IsEmpty() && r.IsNameless() {
			return err
		}
		return e.withRunner(ctx, send)
	})
}
