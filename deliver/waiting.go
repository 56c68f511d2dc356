package deliver

import (
	"strings"
	"time"

	"golang.org/x/time/rate"

	"hypervigilant/internal/event"
	"hypervigilant/internal/problem"
)

// everyRoute stands for a reason that all routes share.
const everyRoute = ""

// A reason can differ at every attempt, by a port or a request id. So only the first
// few of a wait are said at once; `status` always has the latest.
const (
	promptReasons = 5
	reasonPeriod  = time.Hour
)

// reasons tells the person why changes wait, without repeating itself.
type reasons struct {
	runner  *Runner
	quiet   bool // the command ends soon with its failure, so nothing is said ahead of that
	byRoute map[string]*reason
}

// reason is what has been said about one route's wait.
type reason struct {
	text string
	pace rate.Sometimes
}

func newReasons(runner *Runner, patience Patience) *reasons {
	return &reasons{runner: runner, quiet: patience.Attempts > 0, byRoute: map[string]*reason{}}
}

func (r *reasons) announce(route string, why error) {
	said := r.byRoute[route]
	if said == nil {
		said = &reason{pace: rate.Sometimes{First: promptReasons, Interval: reasonPeriod}}
		r.byRoute[route] = said
	}
	text := r.runner.describe(why)
	if text == said.text {
		return
	}
	said.text = text
	_ = r.runner.Store.SetLastError(text) // the reason may be that the store cannot be written
	said.pace.Do(func() { r.tell(event.Event{Kind: event.Waiting, Route: route, Text: withCure(text, why)}) })
}

// end says that a route's wait is over, and with shared also the wait of all routes.
func (r *reasons) end(route string, shared bool) {
	before := len(r.byRoute)
	delete(r.byRoute, route)
	if shared {
		delete(r.byRoute, everyRoute)
	}
	if len(r.byRoute) < before {
		r.tell(event.Event{Kind: event.Recovered, Route: route, Text: "delivering again"})
	}
}

func (r *reasons) tell(e event.Event) {
	if !r.quiet {
		r.runner.Events(e)
	}
}

func withCure(text string, reason error) string {
	return strings.TrimSpace(strings.TrimSuffix(text, ".") + ". " + problem.Cure(reason))
}
