package deliver

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"

	"hypervigilant/internal/clock"
	"hypervigilant/internal/letta"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
)

// A failed turn leaves a message in the conversation, so it is retried more rarely than a connection,
// and one that cost tokens more rarely still.
const (
	firstPause      = 400 * time.Millisecond
	maxConnectPause = 15 * time.Second
	maxTurnPause    = 2 * time.Minute
	maxPaidPause    = 30 * time.Minute
)

// Patience is how long failures are borne. Its zero value never gives up.
type Patience struct {
	Attempts int
	Span     time.Duration
}

// Brief is the patience of a command that someone waits for.
var Brief = Patience{Attempts: 3}

// Bears reports whether something that has lasted since then is still waited out.
func (p Patience) Bears(since time.Time) bool {
	return p.Attempts == 0 && (p.Span == 0 || time.Since(since) < p.Span)
}

// retry is the one retry policy: it follows a run of failures, and says when to try again.
// Its zero value has seen no failure.
type retry struct {
	pauses   backoff.ExponentialBackOff
	failures int
	since    time.Time // the first failure
	at       time.Time // the next attempt
	err      error     // the last failure
}

// fail records a failure. The turn is nil when none was started.
func (r *retry) fail(err error, turn *store.Turn) {
	if r.failures == 0 {
		r.since = time.Now()
		r.pauses = backoff.ExponentialBackOff{InitialInterval: firstPause, RandomizationFactor: 0.2, Multiplier: 2}
	}
	switch {
	case isShared(err):
		r.pauses.MaxInterval = maxConnectPause
	case turn != nil && turn.Usage.Total > 0:
		r.pauses.MaxInterval = maxPaidPause
	default:
		r.pauses.MaxInterval = maxTurnPause
	}
	r.failures, r.err, r.at = r.failures+1, err, time.Now().Add(r.pauses.NextBackOff())
	if limit, ok := errors.AsType[*limitError](err); ok {
		r.at = limit.until
	}
}

// exhausts reports that no further attempt is to be made.
func (r *retry) exhausts(p Patience) bool {
	if p.Attempts > 0 {
		return r.failures >= p.Attempts || isFinal(r.err)
	}
	return p.Span > 0 && r.at.Sub(r.since) > p.Span
}

// isFinal reports a failure that another attempt in a few seconds would not cure.
func isFinal(err error) bool {
	return isLimit(err) || problem.IsSetup(err) || errors.Is(err, letta.ErrStepLimit) || errors.Is(err, ErrUnread) || errors.Is(err, ErrNoVerdict)
}

// isShared reports a failure that would meet any other job too.
func isShared(err error) bool {
	_, unreachable := errors.AsType[*unreachableError](err)
	return unreachable || isLimit(err)
}

// Patiently calls try until it succeeds or Brief runs out.
func Patiently(ctx context.Context, try func() error) error {
	var r retry
	for {
		err := try()
		if err == nil || ctx.Err() != nil {
			return err
		}
		if r.fail(err, nil); r.exhausts(Brief) {
			return err
		}
		if err := clock.Sleep(ctx, r.at, nil); err != nil {
			return err
		}
	}
}
