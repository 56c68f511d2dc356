package engine

import (
	"context"
	"errors"

	"hypervigilant/hooks"
	"hypervigilant/internal/store"
)

// spendDays is how far back an Overview lists the tokens of each day.
const spendDays = 14

// Overview is the part of Status that needs no look at the files, and so can be read at every change.
type Overview struct {
	Served        bool           // a watcher or a worker is running
	Jobs          []store.Job    // what waits, without its changes
	Sending       map[int64]bool // the jobs whose turns are running
	QueuedCommits int
	Hold          string // what git is in the middle of
	LastError     string

	Days                     []store.Spend
	TokensToday, TokensTotal int64
}

// Overview says what waits and what has been spent. It changes nothing and contacts nobody.
func (e *Engine) Overview(ctx context.Context) (o Overview, err error) {
	o.Served = store.IsDelivering(e.Project().StateDir)
	err = e.viewing(ctx, func(v *viewer) error {
		var errJobs, errLast, errDays, errTokens error
		o.Hold = v.checkout.Hold()
		o.Jobs, errJobs = v.store.Jobs()
		o.Sending = map[int64]bool{}
		for _, job := range o.Jobs {
			o.Sending[job.ID] = v.store.IsSending(job)
		}
		o.LastError, errLast = v.store.LastError()
		o.Days, errDays = v.store.DailyTokens(spendDays)
		o.TokensToday, o.TokensTotal, errTokens = v.store.Tokens()
		entries, errQueue := v.queuedCommits()
		o.QueuedCommits = hooks.Count(entries)
		return errors.Join(errJobs, errLast, errDays, errTokens, errQueue)
	})
	return o, err
}
