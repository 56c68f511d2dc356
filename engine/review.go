package engine

import (
	"context"

	"hypervigilant/deliver"
	"hypervigilant/engine/review"
	"hypervigilant/gitwatch"
	"hypervigilant/internal/report"
)

// Review sends a commit, a range or the index to the agent. It fills in result as far as it gets,
// and leaves the outcome to the result's Conclude.
func (e *Engine) Review(ctx context.Context, opts review.Options, result *report.Report) error {
	p := e.Project()
	repo, err := gitwatch.Open(ctx, p.Root)
	if err != nil {
		return err
	}
	defer repo.Close()
	r, err := review.Read(ctx, repo, gitwatch.NewFilter(p.Selection(p.Root), p.Config.MaxFileSizeBytes), opts, result)
	if err != nil || r.IsEmpty() && (r.IsNameless() || e.opts.DryRun) {
		return err
	}
	return e.withRunner(ctx, func(p *parts, runner *deliver.Runner) error {
		checkout, err := p.openFolder(ctx, p.project.Root, "")
		if err != nil {
			return err
		}
		return r.Run(ctx, runner, checkout)
	})
}
