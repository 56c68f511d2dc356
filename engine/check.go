package engine

import (
	"hypervigilant/internal/check"
	"hypervigilant/internal/event"
	"hypervigilant/internal/problem"
)

// checker is nil without a [check] command that the person has trusted. It tells of an untrusted one
// once, however often a run starts again.
func (p *parts) checker() *check.Checker {
	cfg := p.project.Config
	if cfg.Check.Command == "" || p.opts.DryRun {
		return nil
	}
	err := p.project.MayRun("check.command")
	if err == nil {
		return &check.Checker{Config: cfg, Store: p.store, Secrets: p.secrets}
	}
	if told := p.untrusted.Swap(&cfg.Check.Command); told == nil || *told != cfg.Check.Command {
		p.say(event.Warning, err.Error()+". "+problem.Cure(err))
	}
	return nil
}
