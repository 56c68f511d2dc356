package engine

import (
	"cmp"
	"context"
	"sync"
	"time"

	"hypervigilant/internal/clock"
	"hypervigilant/internal/event"
	"hypervigilant/internal/store"
)

const (
	// recordDelay gathers events into one transaction, and keeps that off the path of the turn that they announce.
	recordDelay = 30 * time.Millisecond
	followCheck = 50 * time.Millisecond
)

// Subscribe passes on the events of every process that delivers for this project, from now until ctx ends.
func (e *Engine) Subscribe(ctx context.Context, sink event.Sink) error {
	return e.following(ctx, func(st *store.Store) error {
		last, err := st.LastEvent()
		if err != nil {
			return err
		}
		sink(event.Event{Kind: event.Info, Project: e.Project().Config.Project, Time: time.Now(), Text: "Following " + e.Project().Root})
		for {
			events, err := st.EventsAfter(last)
			for _, ev := range events {
				last = ev.Sequence
				sink(ev)
			}
			if err := cmp.Or(err, st.CheckInPlace(), clock.Sleep(ctx, time.Now().Add(followCheck), nil)); err != nil {
				return err
			}
		}
	})
}

// Follow calls changed once it has begun, and then whenever any command has changed the state, until ctx ends.
// That covers each event that Subscribe passes on, and what has no event, such as a dismissal.
func (e *Engine) Follow(ctx context.Context, changed func()) error {
	return e.following(ctx, func(st *store.Store) error { return st.Watch(ctx, followCheck, changed) })
}

// following calls use with a store to which every process writes its events meanwhile.
func (e *Engine) following(ctx context.Context, use func(*store.Store) error) error {
	// A store that is opened for reading need not see later changes.
	return e.writing(ctx, func(st *store.Store) error {
		stop, err := st.Follow(ctx)
		if err != nil {
			return err
		}
		defer stop()
		return use(st)
	})
}

// recorder writes an engine's events to the store while it delivers and someone follows. Its zero value drops them.
type recorder struct {
	mu      sync.Mutex
	store   *store.Store // nil while nothing delivers
	pending []event.Event

	writing sync.Mutex // keeps the batches in order
}

// recordTo records events in st until stop is called.
func (r *recorder) recordTo(st *store.Store) (stop func()) {
	set := func(st *store.Store) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.store = st
	}
	set(st)
	return func() {
		r.flush()
		set(nil)
	}
}

// add never waits for the store, so an event may come from inside a transaction.
func (r *recorder) add(e event.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.store == nil {
		return
	}
	if r.pending = append(r.pending, e); len(r.pending) == 1 {
		time.AfterFunc(recordDelay, r.flush)
	}
}

func (r *recorder) flush() {
	r.writing.Lock()
	defer r.writing.Unlock()
	r.mu.Lock()
	st, events := r.store, r.pending
	r.pending = nil
	r.mu.Unlock()
	if st != nil && len(events) > 0 && st.IsFollowed() {
		_ = st.Update(func(tx *store.Tx) error { return tx.AddEvents(events) }) // the history keeps what matters
	}
}
