package deliver

import (
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"

	"hypervigilant/internal/problem"
)

// setback is a run of failures.
type setback struct {
	backOff  *backoff.ExponentialBackOff
	since    time.Time
	failures int
	retry    time.Time
	err      error
}

// Patience is how long failures are borne. Its zero value never gives up.
type Patience struct {
	Attempts int
	Span     time.Duration
}

func (s *setback) retryAt() time.Time {
	if s == nil {
		return time.Time{}
	}
	return s.retry
}

func (s *setback) isHeld() bool {
	if s == nil {
		return false
	}
	_, held := errors.AsType[*heldError](s.err)
	return held
}

func (s *setback) exhausts(p Patience) bool {
	switch {
	case s == nil:
		return false
	case p.Attempts > 0:
		return s.failures >= p.Attempts || s.isHeld() || problem.IsSetup(s.err)
	}
	return p.Span > 0 && s.retry.Sub(s.since) > p.Span
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
