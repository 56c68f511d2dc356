package engine

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"hypervigilant/deliver"
	"hypervigilant/engine/intake"
	"hypervigilant/internal/event"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
)

// Ask sends a person's message and waits for the answer, which arrives as events. The turn runs
// in this process, also beside a watcher, so that approvals appear where the person asked.
func (e *Engine) Ask(ctx context.Context, q Question) error {
	if err := q.Check(); err != nil {
		return err
	}
	return e.Converse(ctx, q, func(context.Context) (string, error) { return "", io.EOF })
}

// Converse is Ask, followed by whatever next returns after each answer, until that is io.EOF.
// It starts with next if q has no text.
func (e *Engine) Converse(ctx context.Context, q Question, next func(context.Context) (string, error)) error {
	person := &asker{question: q, next: next}
	err := e.Run(ctx, ownMessages(func(r *run) error {
		person.run, r.sources = r, []intake.Source{person}
		r.onClose(func() { person.leave(ctx.Err() != nil || e.guest) }) // a guest would never see a later answer
		return nil
	}))
	if err == nil || person.waiting == 0 {
		return err
	}
	cure := problem.Cure(err)
	if _, ok := errors.AsType[*changedError](err); ok {
		cure = "" // to run it again would send the message twice
	}
	return &problem.Problem{Err: err, Setup: problem.IsSetup(err), Cure: strings.TrimSpace(cure +
		" Your message waits like a save: `watch` sends it, and `log` then has the answer.")}
}

// Submit leaves a person's message for whichever Run comes to it first, and does not wait.
func (e *Engine) Submit(ctx context.Context, q Question) error {
	defer e.wake()
	return e.writing(ctx, func(st *store.Store) error {
		_, err := e.partsOf(st).enqueue(ctx, q, 0)
		return err
	})
}

// Send is Submit for an engine that has no Run: it calls stored once the message is in the outbox, and then
// delivers it. Unlike Ask, it leaves the message there when ctx ends, and any number may be under way at once.
func (e *Engine) Send(ctx context.Context, q Question, stored func()) error {
	if err := q.Check(); err != nil {
		return err
	}
	return New(e.Project(), e.opts).Run(ctx, ownMessages(func(r *run) error {
		_, err := r.enqueue(ctx, q, r.outbox.Slot())
		if err == nil {
			stored()
		}
		return err
	}))
}

// ownMessages is the Task that takes no changes in, and sends only the messages that carry its slot.
func ownMessages(begin func(*run) error) *Task {
	return &Task{patience: deliver.Brief, lock: noLock, check: carryOn, begin: func(r *run, _ context.Context) error {
		r.sources = nil
		r.outbox.KeepToOwn()
		return begin(r)
	}}
}

// asker is the source of an Ask: a person, who sends one message at a time.
type asker struct {
	run      *run
	question Question // its text is emptied once it is in the outbox
	next     func(context.Context) (string, error)
	waiting  int64 // the job that has yet to be answered, or 0
	done     bool
}

// Take waits for the next message once the last has been answered. No turn is running then.
func (a *asker) Take(ctx context.Context) (never time.Time, err error) {
	if a.run.outbox.Busy() {
		return never, nil
	}
	if err := a.update(); err != nil || a.waiting != 0 || a.done {
		return never, err
	}
	if a.question.Text == "" {
		a.question.Text, err = a.next(ctx)
		if a.done = err != nil; errors.Is(err, io.EOF) {
			return never, nil
		} else if err != nil {
			return never, err
		}
	}
	a.waiting, err = a.run.enqueue(ctx, a.question, a.run.outbox.Slot())
	a.question.Text, a.done = "", err != nil
	if err == nil {
		a.run.emit(event.Event{Kind: event.Progress, Text: "Waiting for the conversation"})
	}
	return never, err
}

func (a *asker) update() error {
	if a.waiting == 0 {
		return nil
	}
	owed, err := a.run.store.IsAskedBy(a.waiting, a.run.outbox.Slot())
	if err == nil && !owed {
		a.waiting = 0
	}
	return err
}

// leave takes an unanswered message back if the person has interrupted. Otherwise it stays in the outbox.
func (a *asker) leave(interrupted bool) {
	if a.update() != nil || a.waiting == 0 || !interrupted {
		return
	}
	if a.run.store.Update(func(tx *store.Tx) error { return tx.Acknowledge(a.waiting) }) == nil {
		a.waiting = 0
	}
}
