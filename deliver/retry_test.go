package deliver

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"hypervigilant/internal/event"
	"hypervigilant/internal/letta"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
)

var errModel = errors.New("the model failed")

func TestPauseGrowsWithWhatAFailureCosts(t *testing.T) {
	for _, c := range []struct {
		down   error
		tokens int64
		want   time.Duration
	}{{errLost, 0, 15 * time.Second}, {nil, 0, 2 * time.Minute}, {nil, 1, 30 * time.Minute}} {
		inBubble(t, func(r *rig) {
			r.agent.down = c.down
			r.agent.answer = func(int, sent) (letta.Outcome, error) {
				return letta.Outcome{Usage: event.Usage{Total: c.tokens}}, errModel
			}
			r.Limits.TurnsPerHour = 0
			r.save("a", "project")
			r.outbox(Patience{}).runFor(10 * c.want)
			at := r.agent.connects
			if first, last := at[1]-at[0], at[len(at)-1]-at[len(at)-2]; first > time.Second || last < c.want*8/10 || last > c.want*12/10 {
				r.Errorf("the pause grew from %s to %s, want up to about %s", first, last, c.want)
			}
		})
	}
}

func TestAnOutageIsToldOnceAndLosesNothing(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.agent.down = errLost
		o := r.outbox(Patience{})
		r.save("a", "project")
		o.runFor(10 * time.Minute)
		r.save("b", "project")
		r.agent.down = nil
		o.runFor(time.Hour)
		if len(r.agent.sent) != 1 || len(r.agent.sent[0].job.Changes) != 2 || r.said(event.Waiting) != 1 || r.said(event.Recovered) != 1 {
			r.Errorf("sent %v, and said %v", r.agent.sent, r.events)
		}
	})
}

func TestReasonsThatAlwaysDifferAreSaidAFewTimes(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.agent.answer = func(n int, _ sent) (letta.Outcome, error) { return letta.Outcome{}, fmt.Errorf("request %d failed", n) }
		r.save("a", "project")
		r.outbox(Patience{}).runFor(30 * time.Minute)
		if len(r.agent.sent) < 3*promptReasons || r.said(event.Waiting) != promptReasons {
			r.Errorf("%d failures were told %d times", len(r.agent.sent), r.said(event.Waiting))
		}
	})
}

func TestAFailingRouteStepsAside(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.Limits.ParallelTurns = 1
		r.agent.answer = func(_ int, m sent) (letta.Outcome, error) {
			if m.job.Route == "bad" {
				return okAfter(time.Second), errModel
			}
			return okAfter(time.Second), nil
		}
		r.save("bad", "bad")
		r.save("b", "two")
		r.save("c", "three")
		o := r.outbox(Brief)
		o.runFor(time.Hour)
		r.want("0s bad", "1s b", "2s c", "3s bad", "5s bad")
		if jobs, _ := r.Store.Jobs(); len(jobs) != 1 || !errors.Is(o.Failure(), errModel) {
			r.Errorf("left %v, because %v", jobs, o.Failure())
		}
	})
}

func TestPatienceEnds(t *testing.T) {
	for name, c := range map[string]struct {
		patience Patience
		down     error
		fewest   int
		longest  time.Duration
	}{
		"three attempts":     {Brief, errLost, 3, 2 * time.Second},
		"a mistake of setup": {Brief, problem.Setup("", "no such agent"), 1, 0},
		"the worker's span":  {Patience{Span: 10 * time.Minute}, errLost, 35, 10 * time.Minute},
	} {
		inBubble(t, func(r *rig) {
			r.agent.down = c.down
			r.save("a", "project")
			o := r.outbox(c.patience)
			o.runFor(time.Hour)
			if took := time.Since(r.agent.began); len(r.agent.connects) < c.fewest || took > c.longest || !errors.Is(o.Failure(), c.down) {
				r.Errorf("%s: %d attempts in %s, and %v", name, len(r.agent.connects), took, o.Failure())
			}
		})
	}
}

func TestTurnsArePacedAndAMessageIsNot(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.Limits.TurnsPerHour = 4 // two at once, then one in fifteen minutes
		for _, name := range []string{"a", "b", "c", "d"} {
			r.save(name, name)
		}
		o := r.outbox(Patience{})
		o.runFor(time.Minute)
		r.ask("question", "project", 0)
		o.runFor(time.Hour)
		r.want("0s a", "0s b", "1m0s question", "15m0s c", "30m0s d")
	})
}

func TestTheDaysTokensHoldChangesUntilMidnight(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.Limits.TokensPerDay, r.Limits.ParallelTurns = 100, 1
		r.agent.answer = func(int, sent) (letta.Outcome, error) { return letta.Outcome{Usage: event.Usage{Total: 100}}, nil }
		r.save("a", "one")
		r.save("b", "two")
		r.drain()
		if at := r.agent.began.Add(r.agent.sent[1].at); at.Day() == r.agent.began.Day() || at.Format(time.TimeOnly) != "00:00:00" {
			r.Errorf("the second turn began at %s", at)
		}
	})
}

func TestAMessageIsSentAgainOnlyIfItNeverArrived(t *testing.T) {
	for failure, wantPatch := range map[error]bool{errLost: true, errModel: false} {
		inBubble(t, func(r *rig) {
			r.agent.answer = func(n int, _ sent) (letta.Outcome, error) {
				if n == 0 {
					return letta.Outcome{}, failure
				}
				return okAfter(0), nil
			}
			r.save("a", "project")
			killed := r.outbox(Brief)
			killed.runFor(0)
			killed.Wait()
			killed.Close() // with the job still claimed
			r.drain()
			first, second := r.agent.sent[0], r.agent.sent[1]
			if strings.Contains(second.text, "+a\n") != wantPatch || second.id == first.id || strings.HasPrefix(second.id, first.id) == wantPatch {
				r.Errorf("after %v, %s was followed by %s:\n%s", failure, first.id, second.id, second.text)
			}
			if got := r.outcomes(); !slices.Equal(got, []store.Outcome{store.Failed, store.Delivered}) {
				r.Errorf("the log has %v", got)
			}
		})
	}
}

func TestATurnAtItsStepLimitIsNotTriedAgain(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.agent.answer = func(int, sent) (letta.Outcome, error) { return letta.Outcome{}, letta.ErrStepLimit }
		r.save("a", "project")
		o := r.outbox(Brief)
		o.runFor(time.Hour)
		if r.want("0s a"); !errors.Is(o.Failure(), letta.ErrStepLimit) || r.outcomes()[0] != store.Stopped {
			r.Errorf("%v, logged as %v", o.Failure(), r.outcomes())
		}
	})
}
