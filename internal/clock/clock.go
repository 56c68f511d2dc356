// Package clock compares times at which something is due. The zero time means never.
package clock

import (
	"context"
	"time"
)

// Sooner returns the earlier of two times.
func Sooner(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

var start = time.Now()

// Beat returns the time about one period after another. All who repeat something keep to the same beat, so that an
// idle process wakes once for all of them: waking costs more than most of their steps.
func Beat(after time.Time, period time.Duration) time.Time {
	return start.Add(after.Sub(start).Round(period) + period)
}

// Sleep waits until a time, or for wake, which may be nil. It may return early, and fails once ctx has ended.
func Sleep(ctx context.Context, until time.Time, wake <-chan struct{}) error {
	// Timers stand still while a laptop sleeps, so long waits are taken in pieces.
	wait := time.Minute
	if !until.IsZero() {
		wait = min(wait, time.Until(until))
	}
	select {
	case <-ctx.Done():
	case <-wake:
	case <-time.After(wait):
	}
	return ctx.Err()
}
