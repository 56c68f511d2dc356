package deliver

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"hypervigilant/internal/event"
	"hypervigilant/internal/route"
	"hypervigilant/internal/store"
)

// everyRoute keys the setback of a failure that all routes share.
const everyRoute = ""

// Outbox works through the stored jobs. A route that fails steps aside for the others.
type Outbox struct {
	sender   *Sender
	screen   func(context.Context, *store.Job) error
	setbacks map[string]*setback
	notices  map[string]*notice
	stopped  error // the last turn that was taken but not finished
	brief    bool  // the command ends soon, with Failure: no reason is told ahead of that
}

// NewOutbox sends through sender. Screen may take from a job what must no longer be sent.
func NewOutbox(sender *Sender, screen func(context.Context, *store.Job) error) *Outbox {
	return &Outbox{sender: sender, screen: screen, setbacks: map[string]*setback{}, notices: map[string]*notice{}}
}

// Step attempts the next job that is ready, and says when to step again:
// zero once nothing is left that patience allows. The caller holds store.TurnLock.
func (o *Outbox) Step(ctx context.Context, patience Patience) (again time.Time, err error) {
	o.brief = patience.Attempts > 0
	jobs, err := o.sender.Store.Jobs()
	if err != nil {
		return again, err
	}
	p, again := o.pick(jobs, patience)
	if p == nil {
		return again, nil
	}
	if p.Changes, err = o.sender.Store.JobChanges(p.ID); err != nil {
		return again, err
	}
	if err := o.screen(ctx, p); err != nil {
		return again, err
	}
	if o.isObsolete(p) {
		return time.Now(), o.sender.Store.Update(func(tx *store.Tx) error { return tx.Acknowledge(p.ID) })
	}
	record, failure := o.sender.Send(ctx, p)
	switch {
	case store.IsDamaged(failure):
		return again, failure
	case ctx.Err() != nil:
		return again, ctx.Err()
	case failure == nil:
		o.recover(p.Route)
	case record != nil && record.Outcome == store.Stopped:
		o.stopped = failure
		o.tell(event.Event{Kind: event.Warning, Route: p.Route, Text: withCure(record.Problem, failure)})
		o.recover(p.Route)
	default:
		return time.Now(), o.keep(p, record, failure)
	}
	return time.Now(), nil
}

// Failure is why not everything was delivered in full, or nil.
func (o *Outbox) Failure() error {
	var reasons []error
	for _, route := range slices.Sorted(maps.Keys(o.setbacks)) {
		reasons = append(reasons, o.setbacks[route].err)
	}
	reasons = slices.CompactFunc(reasons, func(a, b error) bool { return a.Error() == b.Error() })
	return errors.Join(append(reasons, o.stopped)...)
}

// isObsolete reports a job that the configuration has since emptied, or left without a route.
func (o *Outbox) isObsolete(p *store.Job) bool {
	if route.IsNamed(p.Route) {
		return len(p.Changes) == 0 || len(rulesOf(o.sender.Config, p.Route)) == 0
	}
	return len(p.Changes) == 0 && p.Note == ""
}

// pick returns the oldest job whose route is ready, preferring routes that
// have not failed. With none, it returns when there will be one.
func (o *Outbox) pick(jobs []store.Job, patience Patience) (next *store.Job, again time.Time) {
	owed := map[string]bool{everyRoute: len(jobs) > 0}
	for i, p := range jobs {
		if owed[p.Route] {
			continue
		}
		owed[p.Route] = true
		own, shared := o.setbacks[p.Route], o.setbacks[everyRoute]
		switch at := later(own.retryAt(), shared.retryAt()); {
		case own.exhausts(patience) || shared.exhausts(patience):
		case at.After(time.Now()):
			again = Sooner(again, at)
		case next == nil || own == nil && o.setbacks[next.Route] != nil:
			next = &jobs[i]
		}
	}
	maps.DeleteFunc(o.setbacks, func(route string, _ *setback) bool { return !owed[route] })
	return next, again
}

// keep leaves p in the outbox, with the reason, until its next attempt.
func (o *Outbox) keep(p *store.Job, record *store.Turn, failure error) error {
	route, longest := p.Route, maxTurnPause
	held, isHeld := errors.AsType[*heldError](failure)
	if _, unreachable := errors.AsType[*unreachableError](failure); unreachable || isHeld {
		route, longest = everyRoute, maxConnectPause
	} else if record != nil && record.Usage.Total > 0 {
		longest = maxPaidPause
	}
	s := o.setbacks[route]
	if s == nil {
		s = &setback{backOff: newBackOff(longest), since: time.Now()}
		o.setbacks[route] = s
	}
	s.backOff.MaxInterval = longest
	s.failures, s.err, s.retry = s.failures+1, failure, time.Now().Add(s.backOff.NextBackOff())
	if isHeld {
		s.retry = held.until
	}
	p.Problem = o.sender.describe(failure)
	if err := o.sender.Store.Update(func(tx *store.Tx) error { return tx.SaveAttempt(p) }); err != nil {
		return err
	}
	o.Announce(route, failure)
	return nil
}
