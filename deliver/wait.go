package deliver

import (
	"fmt"
	"sync"
	"time"

	"hypervigilant/internal/event"
)

// waitTick is how long a wait lasts before it is shown, and how often its line is renewed.
const waitTick = 10 * time.Second

// showWait counts the time on the progress line until stop is called. A model on a person's own
// machine can take minutes to load, and more to read a prompt.
func (r *Runner) showWait(what string) (stop func()) {
	done := make(chan struct{})
	var showing sync.WaitGroup
	showing.Go(func() {
		ticker := time.NewTicker(waitTick)
		defer ticker.Stop()
		for waited := time.Duration(0); ; {
			select {
			case <-ticker.C:
				waited += waitTick
				r.Events(event.Event{Kind: event.Progress, Text: fmt.Sprintf("%s, for %s now", what, waited)})
			case <-done:
				if waited > 0 {
					r.Events(event.Event{Kind: event.Progress})
				}
				return
			}
		}
	})
	return func() {
		close(done)
		showing.Wait()
	}
}
