package ui

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"hypervigilant/internal/change"
	"hypervigilant/internal/display"
	"hypervigilant/internal/event"
	"hypervigilant/internal/problem"
)

const hostile = "a\x1b[2J\u009b\u202e\xff\r\x7fb"

func piped() (t *Terminal, stdout, stderr *strings.Builder) {
	stdout, stderr = &strings.Builder{}, &strings.Builder{}
	return New(nil, stdout, stderr), stdout, stderr
}

func wantText(t *testing.T, got fmt.Stringer, want string) {
	t.Helper()
	if got.String() != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func isControl(r rune) bool {
	return unicode.IsControl(r) || '\u2028' <= r && r <= '\u202e' || '\u2066' <= r && r <= '\u2069'
}

func isSafe(text string) bool {
	text = strings.NewReplacer("\r\n", "", "\n", "", "\t", "").Replace(text)
	return utf8.ValidString(text) && !strings.ContainsFunc(text, isControl)
}

func TestPrintfEscapesEveryKindOfArgument(t *testing.T) {
	term, stdout, _ := piped()
	term.Printf("%s|%v|%v|%-*s|%s|%s|%.1f", hostile, errors.New("x\ny"), []change.Event{"\a"}, 3, "é", Red("\t"), Text("1\r\n\t2\b"), 0.25)
	wantText(t, stdout, `a\x1b[2J\u009b\u202e\xff\r\x7fb|x\ny|[\a]|é  |\t|`+"1\r\n\t2"+`\b|0.2`)
}

func TestEscapeLeavesNoControlAndNoHarmlessTextChanged(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text") + string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes"))
		if !isSafe(display.EscapeText(text)) || !isSafe(display.Escape(text)) || strings.Contains(display.Escape(text), "\n") {
			t.Fatal("a control character is left")
		}
		if isSafe(text) && display.EscapeText(text) != text {
			t.Fatal("harmless text was changed")
		}
	})
}

func TestNoEventCarriesAControlCharacterOut(t *testing.T) {
	for _, asJSON := range []bool{false, true} {
		for _, kind := range []event.Kind{
			event.Watching, event.Info, event.Warning, event.Message, event.TurnStart, event.Reply, event.ToolCall,
			event.Edit, event.Finding, event.TurnEnd, event.TurnFail, event.Waiting, event.Recovered,
		} {
			term, stdout, stderr := piped()
			term.Events(asJSON)(event.Event{
				Kind: kind, Route: hostile, Commit: hostile, Tool: hostile, Text: hostile,
				Files:   []event.File{{Path: hostile + "\nforged", OldPath: hostile}},
				Finding: &event.Issue{ID: hostile, Path: hostile + "\nforged", Severity: hostile, Message: hostile + "\nforged"},
			})
			_ = term.Close()
			if all := stdout.String() + stderr.String(); all == "" || !isSafe(all) || strings.Contains(all, "\nforged") {
				t.Errorf("%s, JSON %v: %q", kind, asJSON, all)
			}
		}
	}
}

func play(sink event.Sink) {
	files := make([]event.File, 7)
	for i := range files {
		files[i] = event.File{Path: string(rune('a' + i))}
	}
	files[0] = event.File{Event: change.Rename, OldPath: "z", Path: "a"}
	for _, e := range []event.Event{
		{Kind: event.Progress, Text: "Reading"},
		{Kind: event.Watching, Text: "Watching 2 files"},
		{Kind: event.Saved, Files: files},
		{Kind: event.TurnStart, Files: files},
		{Kind: event.Reply, Text: "One"},
		{Kind: event.Warning, Text: "slow\u202e"},
		{Kind: event.Reply, Text: " line.\r"},
		{Kind: event.Reply, Text: "\nTwo."},
		{Kind: event.ToolCall, Tool: "Read"},
		{Kind: event.ToolCall, Tool: "Edit", Text: "a secret"},
		{Kind: event.TurnEnd, Usage: &event.Usage{Total: 1200}},
	} {
		e.Time, e.Turn, e.Route = time.Date(2027, 1, 2, 3, 4, 5, 0, time.UTC), 1, "project"
		sink(e)
	}
}

func TestAServiceLogReadsAsPlainLines(t *testing.T) {
	log := &strings.Builder{}
	play(New(nil, log, log).Events(false))
	wantText(t, log, "Watching 2 files\n03:04:05 turn 1 to project: z -> a (rename), b, c, d, e and 2 more\n"+
		"warning: slow\\u202e\nOne line.\r\nTwo.\nEdit refused: a secret\nturn 1 done, 1,200 tokens\n")

	term, stdout, _ := piped()
	play(term.Events(false))
	wantText(t, stdout, "One line.\r\nTwo.\n")
}

func TestJSONIsOneEventALine(t *testing.T) {
	term, stdout, stderr := piped()
	play(term.Events(true))
	var events []event.Event
	for line := range strings.Lines(stdout.String()) {
		var e event.Event
		if err := json.Unmarshal([]byte(line), &e); err != nil {
			t.Fatal(err)
		}
		events = append(events, e)
	}
	if len(events) != 10 || len(events[1].Files) != 7 || events[4].Text != "slow\u202e" || stderr.Len() > 0 {
		t.Errorf("got %+v and %q", events, stderr)
	}
}

func TestErrorShowsItsCure(t *testing.T) {
	term, _, stderr := piped()
	term.Error(fmt.Errorf("load: %w", problem.New("Try again.", "one\ntwo")))
	wantText(t, stderr, "hypervigilant: load: one\n    two\n  Try again.\n")
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.ErrUnsupported }

func TestCloseReportsALostResult(t *testing.T) {
	term := New(nil, fullDisk{}, fullDisk{})
	term.Printf("result")
	if err := term.Close(); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("got %v", err)
	}
}

func TestNobodyIsAskedWithoutATerminal(t *testing.T) {
	term := New(strings.NewReader("y\n"), &strings.Builder{}, &strings.Builder{})
	if answer, err := term.Ask(t.Context(), "Write?", ""); answer.Yes || !errors.Is(err, ErrNoAnswer) {
		t.Errorf("got %+v, %v", answer, err)
	}
}

func TestTurnsSideBySideStayApart(t *testing.T) {
	log := &strings.Builder{}
	sink := New(nil, log, log).Events(false)
	for _, e := range []event.Event{
		{Turn: 1, Kind: event.TurnStart}, {Turn: 2, Kind: event.TurnStart},
		{Turn: 1, Kind: event.Reply, Text: "One a,\n"}, {Turn: 2, Kind: event.Reply, Text: "Two a,\n"},
		{Turn: 1, Kind: event.Reply, Text: "one b."}, {Turn: 2, Kind: event.Reply, Text: "two b."},
		{Turn: 2, Kind: event.TurnEnd}, {Turn: 1, Kind: event.Reply, Text: " One c."}, {Turn: 1, Kind: event.TurnEnd},
	} {
		e.Time, e.Route, e.Trigger = time.Date(2027, 1, 2, 3, 4, 5, 0, time.UTC), fmt.Sprint("r", e.Turn), "save"
		sink(e)
	}
	wantText(t, log, "03:04:05 turn 1 to r1: save\n03:04:05 turn 2 to r2: save\nTwo a,\ntwo b.\nturn 2 done\n"+
		"turn 1, r1:\nOne a,\none b. One c.\nturn 1 done\n")
}
