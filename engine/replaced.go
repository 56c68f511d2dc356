package engine

import (
	"context"
	"time"

	"hypervigilant/guard"
	"hypervigilant/internal/clock"
	"hypervigilant/internal/event"
)

// replacedCheck is how often the files that writes have replaced are looked at for a late save.
const replacedCheck = 5 * time.Second

// watchReplaced looks at those files beside the run, off a save's path, and once more when stop is called.
// An interrupted run does not wait for it, as the drive may hang.
func (r *run) watchReplaced(ctx context.Context) (stop func()) {
	stopped, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		var told string
		for last := false; !last && clock.Sleep(ctx, time.Now().Add(replacedCheck), stopped) == nil; {
			select {
			case <-stopped:
				last = true
			default:
			}
			if err := guard.CheckReplaced(ctx, r.store, r.tell); err != nil && ctx.Err() == nil && err.Error() != told {
				told = err.Error()
				r.say(event.Warning, "cannot clear up after an earlier write: "+told)
			}
		}
	}()
	return func() {
		close(stopped)
		select {
		case <-done:
		case <-ctx.Done():
		}
	}
}
