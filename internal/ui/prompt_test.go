//go:build unix

package ui

import (
	"context"
	"errors"
	"strings"
	"testing"

	"hypervigilant/internal/event"
	"hypervigilant/internal/testkit/uitest"
	"hypervigilant/internal/tool"
)

const (
	choices = "[a]ll of this turn: "
	patch   = "--- a/x\n+++ b/x\n@@ -1 +1 @@\n--- old\n+new\x1b[1A\n"
)

func onScreen(t *testing.T, noColor string) (*Terminal, *uitest.Screen) {
	t.Helper()
	t.Setenv("TERM", "xterm")
	t.Setenv("NO_COLOR", noColor)
	screen := uitest.New(t)
	return New(screen.TTY, screen.TTY, screen.TTY), screen
}

// start runs a question beside the test, and returns the way to wait for it.
func start[T any](question func() (T, error)) func() (T, error) {
	var answer T
	done := make(chan error)
	go func() {
		var err error
		answer, err = question()
		done <- err
	}()
	return func() (T, error) {
		err := <-done
		return answer, err
	}
}

func ask(ctx context.Context, term *Terminal) func() (tool.Answer, error) {
	return start(func() (tool.Answer, error) { return term.Ask(ctx, "Write x?", patch) })
}

func wantAnswer[T comparable](t *testing.T, wait func() (T, error), want T) {
	t.Helper()
	if got, err := wait(); got != want || err != nil {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestAsk(t *testing.T) {
	term, screen := onScreen(t, "")
	for keys, want := range map[string]tool.Answer{
		"y":                          {Yes: true},
		"ALL":                        {Yes: true, All: true},
		"n":                          {},
		"no, keep it":                {Reason: "keep it"},
		"r\nnot now":                 {Reason: "not now"},
		"\nyy\na bad idea\ny but\nn": {},
	} {
		wait := ask(t.Context(), term)
		screen.Expect("\x1b[31m--- old")
		screen.Expect("\x1b[32m+new\\x1b[1A")
		screen.Answer(choices, keys)
		wantAnswer(t, wait, want)
	}
	wait := ask(t.Context(), term)
	screen.Expect("Write x?")
	screen.Expect(choices)
	screen.Type("\x04")
	if answer, err := wait(); answer.Yes || !errors.Is(err, ErrNoAnswer) {
		t.Errorf("at the end of input: %+v, %v", answer, err)
	}
}

func TestWhatWasTypedAheadDoesNotApprove(t *testing.T) {
	term, screen := onScreen(t, "")
	screen.Type("y\na\nyes")
	screen.Expect("yes")
	wait := ask(t.Context(), term)
	screen.Answer(choices, "")
	screen.Answer(choices, "n\ny")
	wantAnswer(t, wait, tool.Answer{})

	screen.Expect("y\r\n")
	wait = ask(t.Context(), term)
	screen.Answer(choices, "n")
	wantAnswer(t, wait, tool.Answer{})
}

func TestALateYesToACancelledQuestionDoesNotApproveTheNext(t *testing.T) {
	term, screen := onScreen(t, "")
	ctx, cancel := context.WithCancel(t.Context())
	wait := ask(ctx, term)
	screen.Expect(choices)
	cancel()
	if answer, err := wait(); answer.Yes || !errors.Is(err, context.Canceled) {
		t.Fatalf("got %+v, %v", answer, err)
	}
	screen.Type("y\n")
	screen.Expect("y\r\n")
	wait = ask(t.Context(), term)
	screen.Answer(choices, "n")
	wantAnswer(t, wait, tool.Answer{})
}

func TestEventsWaitForTheAnswerWithoutBlocking(t *testing.T) {
	term, screen := onScreen(t, "1")
	wait := ask(t.Context(), term)
	screen.Expect(choices)
	term.Events(false)(event.Event{Kind: event.Info, Text: "meanwhile"})
	screen.Type("y\n")
	wantAnswer(t, wait, tool.Answer{Yes: true})
	screen.Expect("meanwhile")
	if shown := screen.String(); !strings.Contains(shown, choices+"y\r\nmeanwhile") || strings.Contains(shown, "\x1b") {
		t.Errorf("got %q", shown)
	}
}

func TestQuestionsOfInit(t *testing.T) {
	term, screen := onScreen(t, "1")
	confirmed := start(func() (bool, error) { return term.Confirm(t.Context(), "Go?", true) })
	screen.Answer("Go? [Y/n] ", "maybe\n")
	wantAnswer(t, confirmed, true)

	line := start(func() (string, error) { return term.Line(t.Context(), "Name", "") })
	screen.Answer("Name: ", "\n notes ")
	wantAnswer(t, line, "notes")

	chosen := start(func() (int, error) { return term.Choose(t.Context(), "Which?", []string{"a", "b"}) })
	screen.Answer("2) b", "3\n2")
	wantAnswer(t, chosen, 1)
}

func TestProgressGivesWayToAStreamedReply(t *testing.T) {
	term, screen := onScreen(t, "1")
	sink := term.Events(false)
	sink(event.Event{Kind: event.TurnStart, Turn: 1})
	screen.Expect("Waiting for the agent")
	sink(event.Event{Kind: event.Reply, Turn: 1, Text: "Half a li"})
	screen.Expect("\r\x1b[KHalf a li")
	sink(event.Event{Kind: event.Info, Text: "aside"})
	screen.Expect("\r\naside\r\n")
}
