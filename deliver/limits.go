package deliver

import (
	"fmt"
	"strconv"
	"time"

	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
)

// bucketKey holds the time at which the bucket of turns is full again. Being
// stored, it binds the hook worker and runs from cron as well.
const bucketKey = "turn_bucket_full_at"

const bucketSpan = 30 * time.Minute

// heldError means that a limit keeps changes waiting.
type heldError struct {
	error
	until time.Time
}

func (h *heldError) Unwrap() error { return h.error }

// checkLimits returns a *heldError while no turn may start.
func (s *Sender) checkLimits(now time.Time) error {
	limits := s.Config.Limits
	if limits.TokensPerDay > 0 {
		used, _, err := s.Store.Tokens()
		if err != nil {
			return err
		}
		if used >= limits.TokensPerDay {
			midnight := time.Date(now.Year(), now.Month(), now.Day()+1, 0, 0, 0, 0, now.Location())
			return &heldError{problem.New("Changes wait until midnight; raise tokens_per_day under [limits] to send them sooner.",
				"today's %d tokens have reached tokens_per_day (%d)", used, limits.TokensPerDay), midnight}
		}
	}
	stored, err := s.Store.Setting(bucketKey)
	if err != nil || !s.Paced {
		return err
	}
	if next := s.bucketFullAt(stored, now).Add(s.turnCost() - s.bucketSize()); next.After(now) {
		return &heldError{problem.New(fmt.Sprintf("Changes keep merging and go out every %s; turns_per_hour under [limits] sets the pace.",
			s.turnCost().Round(time.Millisecond)), "turns_per_hour (%d) is reached", limits.TurnsPerHour), next}
	}
	return nil
}

// spendTurn takes one turn out of the bucket.
func (s *Sender) spendTurn(tx *store.Tx, now time.Time) error {
	stored, err := tx.Setting(bucketKey)
	if err != nil || !s.Paced {
		return err
	}
	return tx.SetSetting(bucketKey, strconv.FormatInt(s.bucketFullAt(stored, now).Add(s.turnCost()).UnixNano(), 10))
}

func (s *Sender) bucketFullAt(stored string, now time.Time) time.Time {
	nanos, _ := strconv.ParseInt(stored, 10, 64)
	full := time.Unix(0, nanos)
	// A time far beyond an empty bucket comes from a clock that was set back.
	if full.Before(now) || full.After(now.Add(2*s.bucketSize())) {
		return now
	}
	return full
}

func (s *Sender) turnCost() time.Duration {
	return time.Hour / time.Duration(s.Config.Limits.TurnsPerHour)
}

func (s *Sender) bucketSize() time.Duration { return max(bucketSpan, s.turnCost()) }
