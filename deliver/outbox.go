package deliver

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"hypervigilant/internal/clock"
	"hypervigilant/internal/route"
	"hypervigilant/internal/store"
)

// elsewhereCheck is how often a job that another process is sending is looked at again.
const elsewhereCheck = 100 * time.Millisecond

// Outbox works through the stored jobs. Different routes go side by side, each with one turn at
// a time, and a job that fails steps aside for the other routes. One goroutine calls its methods.
type Outbox struct {
	runner   *Runner
	slot     *store.Slot
	patience Patience
	own      bool // it sends only the messages that were asked here
	wake     func()
	reasons  *reasons

	running map[int64]bool   // by job id
	retries map[int64]*retry // by job id
	shared  retry            // of the failures that all jobs share
	stopped error            // of the last turn that was taken but not finished

	attempts sync.WaitGroup
	mu       sync.Mutex
	ended    []result
}

// NewOutbox takes a slot in the runner's store. It calls wake, from any goroutine, when Step has something to do.
func NewOutbox(runner *Runner, patience Patience, wake func()) (*Outbox, error) {
	slot, err := runner.Store.TakeSlot()
	return &Outbox{runner: runner, slot: slot, patience: patience, wake: wake, reasons: newReasons(runner, patience),
		running: map[int64]bool{}, retries: map[int64]*retry{}}, err
}

// KeepToOwn has the outbox leave every job to others, except the messages that carry its Slot.
func (o *Outbox) KeepToOwn() { o.own = true }

// Slot is the number under which this process asks and claims.
func (o *Outbox) Slot() int { return o.slot.Number() }

// Wait returns once no attempt runs. End their context first, to abort them.
func (o *Outbox) Wait() { o.attempts.Wait() }

// Close leaves this process's jobs to others.
func (o *Outbox) Close() { o.slot.Close() }

// Busy reports whether an attempt is running, or has ended since the last Collect.
func (o *Outbox) Busy() bool { return len(o.running) > 0 }

// Step starts an attempt for each job that is ready, and says when to step again. That is zero when
// only a running attempt or a new job can change anything.
func (o *Outbox) Step(ctx context.Context) (again time.Time, err error) {
	for {
		job, err := o.slot.Claim(func(jobs []store.Job) (next *store.Job) {
			next, again = o.pick(jobs)
			return next
		})
		if job == nil {
			return again, err
		}
		if err := o.start(ctx, job); err != nil {
			return again, err
		}
	}
}

// pick returns the most urgent job that may start now. With none, it returns when there may be one.
func (o *Outbox) pick(jobs []store.Job) (next *store.Job, again time.Time) {
	o.forgetRetries(jobs)
	if o.own && !slices.ContainsFunc(jobs, func(job store.Job) bool {
		_, ever := o.readyAt(&job)
		return job.Ours && ever
	}) {
		return nil, again
	}
	// A message that someone waits for at another process keeps a place free, unless someone waits here too.
	busy := slices.DeleteFunc(slices.Clone(jobs), func(job store.Job) bool {
		return !job.Elsewhere && !o.running[job.ID] && (!job.Reserved || o.own)
	})
	if slices.ContainsFunc(jobs, func(job store.Job) bool { return job.Elsewhere || job.Reserved }) {
		again = time.Now().Add(elsewhereCheck)
	}
	if len(busy) >= o.runner.parallel() {
		return nil, again
	}
	for _, job := range firstOfEachRoute(jobs, func(job *store.Job) bool { return o.retries[job.ID] != nil }) {
		switch at, ever := o.readyAt(job); {
		case !ever || o.own && !job.Ours || slices.ContainsFunc(busy, func(other store.Job) bool { return other.Route == job.Route }):
		case at.After(time.Now()):
			again = clock.Sooner(again, at)
		case slices.ContainsFunc(busy, func(other store.Job) bool { return !o.runner.Workspaces.Together(job, &other) }):
			return nil, again // later jobs wait too, or this one might never get its turn
		default:
			return job, again
		}
	}
	return nil, again
}

// readyAt is when the failures so far let a job be tried, if ever.
func (o *Outbox) readyAt(job *store.Job) (at time.Time, ever bool) {
	own, shared := cmp.Or(o.retries[job.ID], &retry{}), &o.shared
	if job.Trigger == store.Message {
		shared = &retry{} // a person's message is tried at once, and no pace holds it
	}
	return slices.MaxFunc([]time.Time{own.at, shared.at}, time.Time.Compare), !own.exhausts(o.patience) && !shared.exhausts(o.patience)
}

// forgetRetries drops those of jobs that have left the outbox, as a save does that is taken back.
func (o *Outbox) forgetRetries(jobs []store.Job) {
	maps.DeleteFunc(o.retries, func(id int64, _ *retry) bool {
		return !slices.ContainsFunc(jobs, func(job store.Job) bool { return job.ID == id })
	})
	if len(jobs) == 0 {
		o.shared = retry{}
	}
}

// start runs an attempt at a claimed job in the background, unless something stands in its way.
func (o *Outbox) start(ctx context.Context, job *store.Job) error {
	r := o.runner
	if err := r.Workspaces.Screen(ctx, job); err != nil {
		return errors.Join(err, o.release(job))
	}
	if o.isObsolete(job) {
		return r.Store.Update(func(tx *store.Tx) error { return tx.Acknowledge(job.ID) })
	}
	if err := r.admit(ctx, job); err != nil {
		return o.record(ctx, result{job: job, err: err})
	}
	o.running[job.ID] = true
	o.attempts.Go(func() {
		turn, err := r.run(ctx, job)
		o.mu.Lock()
		o.ended = append(o.ended, result{job, turn, err})
		o.mu.Unlock()
		o.wake()
	})
	return nil
}

// isObsolete reports a job that the configuration has since emptied, or left without a route.
func (o *Outbox) isObsolete(job *store.Job) bool {
	switch {
	case job.Trigger == store.Message:
		return false
	case route.IsNamed(job.Route) && len(rulesOf(o.runner.Config, job.Route)) == 0:
		return true
	}
	// Only git's news is worth a turn without files. Any other note, and a file's route, would name what is now closed.
	return len(job.Changes) == 0 && (job.Note == "" || job.Trigger == store.Save || job.Route != route.Project)
}
