package snapshot

import (
	"context"
	"slices"
	"time"
)

// poller repeats one kind of looking within a share of one core.
type poller struct {
	step  func(context.Context) (period time.Duration)
	share float64
	delay time.Duration // before the first step
	wake  chan struct{} // cuts a rest short; may be nil
	costs [3]time.Duration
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
		}
		started, cpu := time.Now(), cpuTime()
		period := p.step(ctx)
		took := time.Since(started)
		timer.Reset(p.stretch(period, min(cpuTime()-cpu, took)) - took)
	}
}

// stretch lengthens a period until a step's cost fits the share. It goes by
// the cheapest of the last few steps: only the whole process can be measured,
// and a burst of saves or a delivery must not slow the polling that follows.
func (p *poller) stretch(period, cost time.Duration) time.Duration {
	copy(p.costs[1:], p.costs[:])
	p.costs[0] = cost
	return max(period, time.Duration(float64(slices.Min(p.costs[:]))/p.share))
}
