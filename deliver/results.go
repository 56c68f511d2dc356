package deliver

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"hypervigilant/internal/event"
	"hypervigilant/internal/letta"
	"hypervigilant/internal/store"
)

// result is what came of an attempt.
type result struct {
	job  *store.Job
	turn *store.Turn // nil when none was started
	err  error
}

// Collect records the attempts that have ended.
func (o *Outbox) Collect(ctx context.Context) (err error) {
	o.mu.Lock()
	ended := o.ended
	o.ended = nil
	o.mu.Unlock()
	for _, res := range ended {
		delete(o.running, res.job.ID)
		err = cmp.Or(err, o.record(ctx, res))
	}
	return err
}

func (o *Outbox) record(ctx context.Context, res result) error {
	switch {
	case store.IsDamaged(res.err):
		return res.err
	case ctx.Err() != nil:
		return ctx.Err()
	case res.err == nil || errors.Is(res.err, ErrUnread): // the turn has said so itself
		o.succeed(res.job)
	case errors.Is(res.err, letta.ErrStepLimit):
		o.stopped = res.err
		o.reasons.tell(event.Event{Kind: event.Warning, Route: res.job.Route, Text: withCure(res.turn.Problem, res.err)})
		o.succeed(res.job)
	case res.turn != nil && res.turn.Outcome == store.Interrupted: // by a change of the configuration, which is no failure of the job
		return o.release(res.job)
	default:
		return o.fail(res)
	}
	return nil
}

// succeed ends the waits that a job's success shows to be over.
func (o *Outbox) succeed(job *store.Job) {
	// After a limit, the next turn is likely to wait again, so that reason still stands.
	o.reasons.end(job.Route, !isLimit(o.shared.err))
	delete(o.retries, job.ID)
	if job.Trigger != store.Message || !isLimit(o.shared.err) {
		o.shared = retry{}
	}
}

// fail leaves a job in the outbox, with the reason, until its next attempt.
func (o *Outbox) fail(res result) error {
	route, state := everyRoute, &o.shared
	if !isShared(res.err) || res.job.Trigger == store.Message {
		route, state = res.job.Route, cmp.Or(o.retries[res.job.ID], &retry{})
		o.retries[res.job.ID] = state
	}
	state.fail(res.err, res.turn)
	res.job.Problem = o.runner.describe(res.err)
	if err := o.release(res.job); err != nil {
		return err
	}
	o.reasons.announce(route, res.err)
	return nil
}

func (o *Outbox) release(job *store.Job) error {
	return o.runner.Store.Update(func(tx *store.Tx) error { return tx.Release(job) })
}

// Announce says why all changes wait, unless that has been said.
func (o *Outbox) Announce(reason error) { o.reasons.announce(everyRoute, reason) }

// Failure is why not everything was delivered in full, or nil.
func (o *Outbox) Failure() error { return errors.Join(o.Obstacle(), o.stopped) }

// Obstacle is why jobs wait, or nil.
func (o *Outbox) Obstacle() error {
	reasons := []error{o.shared.err}
	for _, id := range slices.Sorted(maps.Keys(o.retries)) {
		reasons = append(reasons, o.retries[id].err)
	}
	reasons = slices.CompactFunc(reasons, func(a, b error) bool { return a != nil && b != nil && a.Error() == b.Error() })
	return errors.Join(reasons...)
}
