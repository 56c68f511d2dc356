package snapshot

import (
	"context"
	"slices"
	"time"

	"hypervigilant/internal/clock"
)

// poller repeats one kind of looking.
type poller struct {
	step  func(context.Context) pace
	delay time.Duration // before the first step, and after a wake: the delivery of the save goes first
	wake  chan struct{} // cuts a rest short; may be nil
	costs [3]time.Duration
}

// pace is how often a step is to be taken, if that needs no more than a share of one core.
type pace struct {
	period time.Duration
	share  float64
}

func (p *poller) run(ctx context.Context) {
	timer := time.NewTimer(p.delay)
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-timer.C:
		case <-p.wake:
			timer.Reset(p.delay)
			continue
		}
		started, cpu := time.Now(), cpuTime()
		next := p.step(ctx)
		shortest := p.shortestPeriod(min(cpuTime()-cpu, time.Since(started)), next.share)
		timer.Reset(max(time.Until(clock.Beat(started, next.period)), time.Until(started.Add(shortest))))
	}
}

// shortestPeriod is the one in which a step's cost just fits the share. It goes by
// the cheapest of the last few steps: only the whole process can be measured,
// and a burst of saves or a delivery must not slow the polling that follows.
func (p *poller) shortestPeriod(cost time.Duration, share float64) time.Duration {
	copy(p.costs[1:], p.costs[:])
	p.costs[0] = cost
	return time.Duration(float64(slices.Min(p.costs[:])) / share)
}
