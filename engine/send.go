package engine

import (
	"context"

	"hypervigilant/deliver"
	"hypervigilant/internal/store"
)

// Send is Submit for an engine that has no Run: it calls stored once the message is in the outbox, and then
// delivers it. Unlike Ask, it leaves the message there when ctx ends, and any number may be under way at once.
func (e *Engine) Send(ctx context.Context, q Question, stored func()) error {
	if err := q.Check(); err != nil {
		return err
	}
	return New(e.Project(), e.opts).Run(ctx, &Task{patience: deliver.Brief, check: carryOn,
		lock: func(context.Context, *store.Store) (func(), error) { return func() {}, nil },
		begin: func(r *run, ctx context.Context) error {
			r.sources = nil
			r.outbox.KeepToOwn()
			_, err := r.enqueue(ctx, q, r.outbox.Slot())
			if err == nil {
				stored()
			}
			return err
		}})
}
