package engine

import (
	"time"

	"hypervigilant/internal/event"
)

// emit is the event.Sink of everything that the engine starts.
func (e *Engine) emit(ev event.Event) {
	if e.opts.DryRun && ev.Turn != 0 {
		return // a dry run's turns never happened
	}
	ev.Project, ev.Time = e.Project().Config.Project, time.Now()
	if ev.Kind != event.Progress {
		ev.Sequence = e.sequence.Add(1)
		e.recorder.add(ev)
	}
	if n := e.notifier.Load(); n != nil {
		n.Hear(ev)
	}
	e.opts.Events(ev)
}

// progress shows what is taking time, until done is called.
func (e *Engine) progress(text string) (done func()) {
	e.emit(event.Event{Kind: event.Progress, Text: text})
	return func() { e.emit(event.Event{Kind: event.Progress}) }
}
