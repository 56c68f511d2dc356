package deliver

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"

	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
)

// Attempts is how often a command that must end tries a route.
const Attempts = 3

// A failed turn leaves a message in the conversation, so it is retried more rarely than a connection,
// and one that cost tokens more rarely still.
const (
	maxConnectPause = 15 * time.Second
	maxTurnPause    = 2 * time.Minute
	maxPaidPause    = 30 * time.Minute
)

func newBackOff(longest time.Duration) *backoff.ExponentialBackOff {
	return &backoff.ExponentialBackOff{InitialInterval: 400 * time.Millisecond, RandomizationFactor: 0.2, Multiplier: 2, MaxInterval: longest}
}

// SendPatiently gives a job outside the outbox a few attempts, and returns the turns that they took.
func (s *Sender) SendPatiently(ctx context.Context, p *store.Job) ([]*store.Turn, error) {
	var turns []*store.Turn
	err := Patiently(ctx, func() error {
		record, err := s.Send(ctx, p)
		if record != nil {
			turns = append(turns, record)
		}
		if err != nil && record != nil && record.Outcome.Taken() {
			return backoff.Permanent(err)
		}
		return err
	})
	return turns, err
}

// ConnectPatiently gives Connect a few attempts.
func (s *Sender) ConnectPatiently(ctx context.Context) error {
	return Patiently(ctx, func() error {
		_, err := s.Connect(ctx)
		return err
	})
}

// Patiently gives try a few attempts, unless its failure is one that stays.
func Patiently(ctx context.Context, try func() error) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := try()
		if _, held := errors.AsType[*heldError](err); held || problem.IsSetup(err) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(newBackOff(maxConnectPause)), backoff.WithMaxTries(Attempts), backoff.WithMaxElapsedTime(0))
	return err
}
