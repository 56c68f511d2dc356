package intake

import (
	"maps"
	"sync"
	"time"

	"hypervigilant/internal/clock"
	"hypervigilant/internal/config"
)

// A streak is a run of saves of one file, none of them typingPause after the last. From its third
// save on, if two came within autosaveGap, the file is being typed in an editor that autosaves.
// The pause is long enough for a person to think in the middle of a sentence.
const (
	typingSaves   = 3
	autosaveGap   = 5 * time.Second
	typingPause   = 12 * time.Second
	typingMaxWait = time.Minute
)

// batcher decides when saves become a batch. It is safe for concurrent use.
type batcher struct {
	cfg config.Batching

	mu          sync.Mutex
	first, last time.Time // the open batch's saves; zero when none is open
	streaks     map[string]*streak
}

type streak struct {
	saves         int
	autosaved     bool
	counted, last time.Time
	heldSince     time.Time // zero unless a save is being held back
}

// newBatcher follows the strategy in cfg.
func newBatcher(cfg config.Batching) *batcher {
	return &batcher{cfg: cfg, streaks: map[string]*streak{}}
}

// Saved notes that files changed.
func (b *batcher) Saved(paths []string, now time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, path := range paths {
		if b.cfg.Explicit || !b.isTyping(path, now) {
			if b.first.IsZero() {
				b.first = now
			}
			b.last = now
		}
	}
}

// NotTyped ends a file's streak, as its last change was the agent's.
func (b *batcher) NotTyped(path string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if s := b.streaks[path]; s != nil && s.heldSince.IsZero() {
		delete(b.streaks, path)
	}
}

// Due is when the next batch closes, or zero while nothing waits.
func (b *batcher) Due() time.Time {
	b.mu.Lock()
	defer b.mu.Unlock()
	due := b.batchDue()
	for _, s := range b.streaks {
		due = clock.Sooner(due, s.due())
	}
	return due
}

// Close closes what is due, and reports which files belong in the batch.
func (b *batcher) Close(now time.Time) (ready func(path string) bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	closed := !b.batchDue().After(now)
	if closed {
		b.first, b.last = time.Time{}, time.Time{}
	}
	typed := map[string]bool{} // whether each held file is released
	for path, s := range b.streaks {
		if s.heldSince.IsZero() {
			continue
		}
		if typed[path] = !s.due().After(now); typed[path] {
			s.heldSince = time.Time{}
		}
	}
	maps.DeleteFunc(b.streaks, func(_ string, s *streak) bool { return s.heldSince.IsZero() && now.Sub(s.last) >= typingPause })
	return func(path string) bool {
		if released, held := typed[path]; held {
			return released
		}
		return closed
	}
}

func (b *batcher) batchDue() time.Time {
	switch {
	case b.first.IsZero() || b.cfg.Strategy == config.Immediate:
		return b.first
	case b.cfg.Strategy == config.FixedWindow:
		return b.first.Add(b.cfg.Window.Duration())
	}
	return clock.Sooner(b.last.Add(b.cfg.Delay.Duration()), b.first.Add(b.cfg.MaxWait.Duration()))
}

// isTyping counts a save, and holds it back if it is one of a streak.
func (b *batcher) isTyping(path string, now time.Time) bool {
	s := b.streaks[path]
	if s == nil || s.heldSince.IsZero() && now.Sub(s.last) >= typingPause {
		s = &streak{}
		b.streaks[path] = s
	}
	s.last = now
	// Writes within the batching delay are pieces of one save.
	if gap := now.Sub(s.counted); gap >= b.cfg.Delay.Duration() {
		s.saves, s.counted, s.autosaved = s.saves+1, now, s.autosaved || gap < autosaveGap
	}
	typing := s.saves >= typingSaves && s.autosaved
	if typing && s.heldSince.IsZero() {
		s.heldSince = now
	}
	return typing
}

func (s *streak) due() time.Time {
	if s.heldSince.IsZero() {
		return time.Time{}
	}
	return clock.Sooner(s.last.Add(typingPause), s.heldSince.Add(typingMaxWait))
}
