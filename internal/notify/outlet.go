package notify

import (
	"context"
	"fmt"
	"sync"

	"golang.org/x/time/rate"

	"hypervigilant/internal/event"
)

// maxQueued bounds what waits for an outlet that is slow or hangs. Later events are dropped.
const maxQueued = 500

// outlet passes events on, at a pace.
type outlet struct {
	name  string
	pace  *rate.Limiter
	batch int // the most events that one send takes
	send  func(context.Context, []event.Event) error

	added  chan struct{}
	finish context.CancelFunc // has it send what is queued without a pause, and end
	ended  chan struct{}

	mu      sync.Mutex
	queue   []event.Event
	dropped bool
}

// start calls warn for the first of a run of failures.
func (o *outlet) start(ctx context.Context, warn func(string)) {
	o.added, o.ended = make(chan struct{}, 1), make(chan struct{})
	var open context.Context
	open, o.finish = context.WithCancel(ctx)
	go func() {
		defer close(o.ended)
		for failing := false; o.await(open) && ctx.Err() == nil; {
			_ = o.pace.Wait(open) // fails only once it is finishing
			events, dropped := o.take()
			err := o.send(ctx, events)
			if err == nil && dropped {
				err = fmt.Errorf("more than %d events were waiting, so some were dropped", maxQueued)
			}
			if err != nil && !failing && ctx.Err() == nil {
				warn(fmt.Sprintf("%s: %v", o.name, err))
			}
			failing = err != nil
		}
	}()
}

// await is false when the queue is empty and the outlet is finishing.
func (o *outlet) await(open context.Context) bool {
	for {
		finishing := open.Err() != nil
		o.mu.Lock()
		queued := len(o.queue) > 0
		o.mu.Unlock()
		if queued || finishing {
			return queued
		}
		select {
		case <-o.added:
		case <-open.Done():
		}
	}
}

func (o *outlet) add(events []event.Event) {
	o.mu.Lock()
	defer o.mu.Unlock()
	fit := min(len(events), maxQueued-len(o.queue))
	o.queue, o.dropped = append(o.queue, events[:fit]...), o.dropped || fit < len(events)
	select {
	case o.added <- struct{}{}:
	default:
	}
}

func (o *outlet) take() (events []event.Event, dropped bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	n := min(len(o.queue), o.batch)
	events, dropped = o.queue[:n:n], o.dropped
	o.queue, o.dropped = o.queue[n:], false
	return events, dropped
}
