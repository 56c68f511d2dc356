package deliver

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
)

// Turns are paced by a bucket that holds half an hour's worth. bucketKey holds the time at which it
// is full again. Being stored, it binds the hook's worker and runs from cron as well.
const (
	bucketKey  = "turn_bucket_full_at"
	bucketSpan = 30 * time.Minute
)

// limitError means that a limit keeps changes waiting.
type limitError struct {
	error
	until time.Time
}

func (l *limitError) Unwrap() error { return l.error }

func isLimit(err error) bool {
	_, ok := errors.AsType[*limitError](err)
	return ok
}

// checkLimits returns a *limitError while no turn may start.
func (r *Runner) checkLimits(paced bool) error {
	if err := r.checkTokens(); err != nil || !paced {
		return err
	}
	stored, err := r.Store.Setting(bucketKey)
	if err != nil {
		return err
	}
	if next := r.bucketFullAt(stored).Add(r.turnCost() - r.bucketSize()); next.After(time.Now()) {
		return &limitError{problem.New(fmt.Sprintf("Changes keep merging and go out every %s; turns_per_hour under [limits] sets the pace.",
			r.turnCost().Round(time.Millisecond)), "turns_per_hour (%d) is reached", r.Limits.TurnsPerHour), next}
	}
	return nil
}

func (r *Runner) checkTokens() error {
	if r.Limits.TokensPerDay == 0 {
		return nil
	}
	used, _, err := r.Store.Tokens()
	if err != nil || used < r.Limits.TokensPerDay {
		return err
	}
	now := time.Now()
	midnight := time.Date(now.Year(), now.Month(), now.Day()+1, 0, 0, 0, 0, now.Location())
	return &limitError{problem.New("Changes wait until midnight; raise tokens_per_day under [limits] to send them sooner.",
		"today's %d tokens have reached tokens_per_day (%d)", used, r.Limits.TokensPerDay), midnight}
}

// spendTurn takes one turn out of the bucket.
func (r *Runner) spendTurn() error {
	return r.Store.Update(func(tx *store.Tx) error {
		stored, err := tx.Setting(bucketKey)
		if err != nil {
			return err
		}
		return tx.SetSetting(bucketKey, strconv.FormatInt(r.bucketFullAt(stored).Add(r.turnCost()).UnixNano(), 10))
	})
}

func (r *Runner) bucketFullAt(stored string) time.Time {
	nanos, _ := strconv.ParseInt(stored, 10, 64)
	now, full := time.Now(), time.Unix(0, nanos)
	// A time far beyond an empty bucket comes from a clock that was set back.
	if full.Before(now) || full.After(now.Add(2*r.bucketSize())) {
		return now
	}
	return full
}

func (r *Runner) turnCost() time.Duration { return time.Hour / time.Duration(r.Limits.TurnsPerHour) }

func (r *Runner) bucketSize() time.Duration { return max(bucketSpan, r.turnCost()) }
