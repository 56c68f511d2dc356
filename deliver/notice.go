package deliver

import (
	"strings"
	"time"

	"golang.org/x/time/rate"

	"hypervigilant/internal/event"
	"hypervigilant/internal/problem"
)

// Reasons can differ at every attempt, by a port or a request id, or take turns. So only the first
// few of a wait are said at once; `status` always has the latest.
const (
	promptReasons = 5
	reasonPeriod  = time.Hour
)

// notice is what has been said about a route's wait.
type notice struct {
	reason string
	pace   rate.Sometimes
}

// Announce says why changes wait, without repeating itself. An empty route means all.
func (o *Outbox) Announce(route string, reason error) {
	n := o.notices[route]
	if n == nil {
		n = &notice{pace: rate.Sometimes{First: promptReasons, Interval: reasonPeriod}}
		o.notices[route] = n
	}
	text := o.sender.describe(reason)
	if text == n.reason {
		return
	}
	n.reason = text
	_ = o.sender.Store.SetLastError(text) // the reason may be that the store cannot be written
	n.pace.Do(func() { o.tell(event.Event{Kind: event.Waiting, Route: route, Text: withCure(text, reason)}) })
}

// recover ends the waits that a route's success disproves.
func (o *Outbox) recover(route string) {
	announced := len(o.notices)
	delete(o.notices, route)
	if !o.setbacks[everyRoute].isHeld() { // after a limit, the next turn is likely to be held again
		delete(o.notices, everyRoute)
	}
	delete(o.setbacks, route)
	delete(o.setbacks, everyRoute)
	if len(o.notices) < announced {
		o.tell(event.Event{Kind: event.Recovered, Route: route, Text: "delivering again"})
	}
}

func (o *Outbox) tell(e event.Event) {
	if !o.brief {
		o.sender.Events(e)
	}
}

func withCure(text string, reason error) string {
	return strings.TrimSpace(strings.TrimSuffix(text, ".") + ". " + problem.Cure(reason))
}
