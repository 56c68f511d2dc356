package notify

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"hypervigilant/internal/config"
	"hypervigilant/internal/event"
)

// screen is a Notifier whose desktop outlet records what it would show.
type screen struct {
	*Notifier
	mu       sync.Mutex
	titles   []string
	warnings []string
}

func newScreen(t *testing.T, failure error) *screen {
	s := &screen{Notifier: New(Options{Notify: config.Default().Notify, Project: "notes"})}
	record := func(into *[]string, text string) {
		s.mu.Lock()
		defer s.mu.Unlock()
		*into = append(*into, text)
	}
	o := desktopOutlet()
	o.send = func(_ context.Context, events []event.Event) error {
		title, _ := describe(events)
		record(&s.titles, title)
		return failure
	}
	o.start(t.Context(), func(text string) { record(&s.warnings, text) })
	s.outlets = []*outlet{o}
	t.Cleanup(s.Close)
	return s
}

func (s *screen) turn(id int64, findings int) {
	for range findings {
		s.Hear(event.Event{Kind: event.Finding, Project: "notes", Turn: id, Finding: &event.Issue{Severity: "error"}})
	}
	s.Hear(event.Event{Kind: event.TurnEnd, Turn: id})
	synctest.Wait()
}

func (s *screen) after(t *testing.T, wait time.Duration, want ...string) {
	t.Helper()
	time.Sleep(wait)
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Equal(s.titles, want) {
		t.Errorf("shown %q, want %q", s.titles, want)
	}
	s.titles = nil
}

func TestAFloodIsSummedUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScreen(t, nil)
		for id := range int64(50) {
			s.turn(id, 1)
		}
		s.after(t, time.Second, slices.Repeat([]string{"1 new finding in notes"}, desktopBurst)...)
		s.after(t, desktopPause, "47 new findings in notes")
		s.turn(50, 2*maxQueued)
		s.after(t, time.Hour, "500 new findings in notes")
		if len(s.warnings) != 1 || !strings.Contains(s.warnings[0], "dropped") {
			t.Errorf("warnings: %q", s.warnings)
		}
	})
}

func TestOnlyAWaitThatLastsIsToldAndOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScreen(t, nil)
		s.Obstacle("offline")
		s.after(t, time.Minute)
		s.Obstacle("")
		s.after(t, time.Hour)
		s.Obstacle("refused on port 1")
		s.after(t, time.Minute)
		s.Obstacle("refused on port 2")
		s.after(t, time.Minute, "Delivery is stuck in notes")
		s.Obstacle("refused on port 3")
		s.after(t, time.Hour)
	})
}

func TestAMissingDesktopIsSaidOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScreen(t, errors.New("no bus"))
		s.turn(1, 1)
		s.turn(2, 1)
		if !slices.Equal(s.warnings, []string{"notify.desktop: no bus"}) {
			t.Errorf("warnings: %q", s.warnings)
		}
	})
}

func TestTextStaysText(t *testing.T) {
	hostile := "-u \x1b[2J<img src=\"http://x\"> &amp; $(x) `y` \\n\nline" + strings.Repeat("z", 5000)
	title, body := describe([]event.Event{{Project: hostile, Finding: &event.Issue{Severity: "error", Path: hostile, Message: hostile}}})
	for _, text := range []string{title, body} {
		if strings.ContainsAny(text, "\x1b\n<>&$`\\\"") || text[0] == '-' || len(text) > 2*maxLineBytes {
			t.Errorf("%q", text)
		}
	}
}
