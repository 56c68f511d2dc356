package intake

import (
	"slices"
	"testing"
	"time"

	"hypervigilant/internal/config"
)

// closings plays saves of one file, given in milliseconds, and returns when it is delivered.
func closings(cfg config.Batching, saves ...int) []int {
	b, start := newBatcher(cfg), time.Unix(1000, 0)
	var delivered []int
	for ms := 0; ms < 200_000; ms += 50 {
		now := start.Add(time.Duration(ms) * time.Millisecond)
		if slices.Contains(saves, ms) {
			b.Saved([]string{"a.md"}, now)
		}
		if due := b.Due(); !due.IsZero() && !due.After(now) && b.Close(now)("a.md") {
			delivered = append(delivered, ms)
		}
	}
	return delivered
}

func every(step, until int) (saves []int) {
	for ms := 0; ms <= until; ms += step {
		saves = append(saves, ms)
	}
	return saves
}

func TestWhenBatchesClose(t *testing.T) {
	byDefault := config.Default().Batching
	with := func(strategy string) config.Batching {
		cfg := byDefault
		cfg.Strategy, cfg.Explicit = strategy, true
		return cfg
	}
	for _, c := range []struct {
		name        string
		cfg         config.Batching
		saves, want []int
	}{
		{"immediate", with(config.Immediate), []int{0, 100}, []int{0, 100}},
		{"debounce waits for quiet", with(config.Debounce), []int{0, 300, 600}, []int{1100}},
		{"debounce has a longest wait", with(config.Debounce), every(400, 6000), []int{5000, 6500}},
		{"a fixed window", with(config.FixedWindow), []int{0, 1900, 2100}, []int{2000, 4100}},
		{"a table turns typing off", with(config.Debounce), every(2000, 6000), []int{500, 2500, 4500, 6500}},
		{"typing waits for quiet", byDefault, every(2000, 10_000), []int{500, 2500, 22_000}},
		{"typing waits a minute at most", byDefault, every(2000, 70_000), []int{500, 2500, 64_000, 82_000}},
		{"a sentence in three bursts", byDefault, []int{0, 2000, 4000, 14_000, 16_000, 26_000, 28_000}, []int{500, 2500, 40_000}},
		{"pieces of one save are not typing", byDefault, []int{0, 50, 100, 150}, []int{650}},
		{"slow saves are not typing", byDefault, every(5000, 15_000), []int{500, 5500, 10_500, 15_500}},
	} {
		if got := closings(c.cfg, c.saves...); !slices.Equal(got, c.want) {
			t.Errorf("%s: delivered at %v, want %v", c.name, got, c.want)
		}
	}
}

func TestTypingHoldsBackOnlyItsFile(t *testing.T) {
	b, now := newBatcher(config.Default().Batching), time.Unix(1000, 0)
	for range typingSaves {
		now = now.Add(time.Second)
		b.Saved([]string{"typed.md"}, now)
	}
	b.Saved([]string{"other.md"}, now)
	if ready := b.Close(now.Add(time.Second)); ready("typed.md") || !ready("other.md") {
		t.Errorf("typed.md ready: %v, other.md ready: %v", ready("typed.md"), ready("other.md"))
	}
}
