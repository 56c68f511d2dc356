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
	dir := e.Project().StateDir
	o.Served = store.IsLocked(dir, store.OwnerLock) || store.IsLocked(dir, store.WorkerLock)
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
		if err := errors.Join(errJobs, errLast, errDays, errTokens); err != nil || v.checkout.Repo == nil {
			return err
		}
		queue := hooks.For(v.checkout.Repo.Repo, v.project.Config.File)
		if !queue.Installed() {
			return nil
		}
		entries, err := queue.Pending()
		o.QueuedCommits = hooks.Count(entries)
		return err
	})
	return o, err
}

// Follow calls changed once it has begun, and then whenever any command has changed the state, until ctx ends.
// That covers each event that Subscribe passes on, and what has no event, such as a dismissal.
func (e *Engine) Follow(ctx context.Context, changed func()) error {
	return e.following(ctx, func(st *store.Store) error { return st.Watch(ctx, followCheck, changed) })
}
