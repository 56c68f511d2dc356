package finding_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"hypervigilant/internal/finding"
	"hypervigilant/internal/glob"
	"hypervigilant/internal/secret"
)

// ledger is what the next message of a review would hold.
func (x *fixture) ledger() finding.Ledger {
	x.Helper()
	ledger, err := finding.ReadLedger(secret.New(glob.Set{}, "").Mask("", x.brief("project")))
	x.must(err)
	return ledger
}

func TestLedgerSurvivesMasking(t *testing.T) {
	x := newFixture(t, "pr")
	message := "-----BEGIN PRIVATE" + " KEY----- is here"
	x.report("a.md", 1, "error", message)
	x.report("a.md", 2, "error", strings.Repeat("long_name", 5)+`"`)
	if ledger := x.ledger(); len(ledger.Open) != 2 || ledger.Open[0].Message != message {
		t.Errorf("got %+v", ledger)
	}
}

func TestAnotherRunnerFindsTextThatMovedBetweenReviews(t *testing.T) {
	first, second := newFixture(t, "pr"), newFixture(t, "pr")
	ledger := first.ledger()
	result := first.call(finding.ReportTool, `{"path":"a.md","quote":"two","fix":"2","severity":"error","message":"x"}`)
	first.must(ledger.Replay(finding.ReportTool, result.Text))
	second.must(second.Restore(ledger))
	second.write("a.md", "-")
	second.follow(second.write("0.md", "other\n"), second.write("b.md", "a\nb\ntwo\n"))
	if second.expect("b.md:3 error"); second.open()[0].Fix != "2" {
		t.Errorf("got %+v", second.open())
	}
}

func TestWhoeverChangedAFindingLastIsRight(t *testing.T) {
	here, there := newFixture(t, "pr"), newFixture(t, "pr")
	here.ledger()
	here.report("a.md", 1, "error", "x")
	here.report("a.md", 2, "warning", "y")
	there.must(there.Restore(here.ledger()))
	there.resolve(here.heard[0].ID)
	// A turn for a save resolves the other, which the review's conversation cannot know.
	_, err := finding.NewTracker(here.store, "", secret.New(glob.Set{}, "")).Resolve(here.heard[1].ID, 7)
	here.must(err)
	here.must(here.Restore(there.ledger()))
	here.expect("")

	there.must(there.Restore(here.ledger()))
	there.expect("")
	_, err = here.ReopenResolvedBy(7)
	here.must(err)
	here.must(here.Restore(there.ledger()))
	here.expect("a.md:2 warning")
}

func TestFixesCannotSwellALedger(t *testing.T) {
	x := newFixture(t, "pr")
	for i := range finding.MaxOpenInReview {
		x.call(finding.ReportTool, fmt.Sprintf(`{"path":"a.md","line":1,"severity":"note","message":"%d","fix":%q}`, i, strings.Repeat("word ", 390)))
	}
	if size, open := len(x.brief("project")), x.ledger().Open; size > 45_000 || len(open) != finding.MaxOpenInReview || open[0].Fix == "" {
		t.Errorf("%d findings in %d bytes", len(open), size)
	}
}

func TestANewerLedgerIsRefused(t *testing.T) {
	if _, err := finding.ReadLedger(`Findings of this review so far: {"n":3,"format":3,"open":{"a":1}}`); !errors.Is(err, finding.ErrNewerLedger) {
		t.Errorf("got %v", err)
	}
}

// FuzzLedger checks that whatever can be read as a ledger can be followed.
func FuzzLedger(f *testing.F) {
	f.Add(`{"n":1,"open":[{"id":"a","path":"a.md","line":2,"file":"2ac0b5","text":"915e46"}]}`)
	f.Add(`{"n":1,"open":[{"id":"a","path":"a.md","line":9,"removed":true,"places":[{"line":-4,"lines":99,"around":"abc"}]}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		ledger, err := finding.ReadLedger("Findings of this review so far: " + text)
		if err != nil {
			return
		}
		x := newFixture(t, "pr")
		x.must(x.Restore(ledger))
		x.follow(x.write("a.md", "zero\n"+story))
		for _, l := range x.open() {
			if l.Path == "a.md" && l.Line > 5 {
				t.Errorf("got %+v", l)
			}
		}
	})
}
