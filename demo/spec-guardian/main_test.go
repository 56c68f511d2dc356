package main

import (
	"strings"
	"testing"

	"hypervigilant/demo/internal/demotest"
)

func TestMain(m *testing.M) { demotest.Main(m, main) }

func TestEachDriftIsReportedAndRepaired(t *testing.T) {
	run := demotest.Start(t)
	run.Finish(0,
		`^ok\s+shipping`,
		`to named:`, `to named:`, `^--- FAIL`,
		`^Policy: ask`, `^\+\sFreeFrom += 5000`, `of this turn: y$`, `^The agent wrote`, `^ok\s+shipping`, `^No open findings`,
		`^Policy: yolo`, `^\+\sBaseFee += 940`, `^\+\sBaseFee += 490`, `^ok\s+shipping`, `^No open findings`,
		`git commit`, `^Committed \w+ on hypervigilant/`, `^--- FAIL`,
		`worktree diff`, `^\+\sPerKilogram = 120`, `^Merged 1 commit`, `^Removed`, `^ok\s+shipping`, `^No open findings`)
	for _, report := range []string{"error: FreeFrom is 7500, but SPEC.md says 5000", "warning: No test expects FreeFrom to be 7500"} {
		if before, _, _ := strings.Cut(run.Output(), "--- FAIL"); !strings.Contains(before, report) {
			t.Errorf("the first drift was not reported as %q", report)
		}
	}
	if n := strings.Count(run.Output(), "of this turn:"); n != 1 {
		t.Errorf("asked %d times, want once", n)
	}
	if strings.Contains(run.Output(), "turn 11") {
		t.Error("three saves to three routes, and a commit to one, took more than ten turns")
	}
}
