package report_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"hypervigilant/internal/change"
	"hypervigilant/internal/event"
	"hypervigilant/internal/report"
	"hypervigilant/internal/secret"
	"hypervigilant/internal/ui"
)

const hostile = "50% [a](b) {0} \x1b[2J\r\n::stop-commands::x\n  ::error::forged ##[error]forged"

func sample(outcome report.Outcome) *report.Report {
	r := &report.Report{Outcome: outcome, Changed: 2}
	if outcome != report.Empty {
		r.Files, r.Summary = []event.File{{Event: change.Edit, Path: "a.md"}}, hostile
		r.Skipped = []change.Skip{{Path: "big\n::error::.md", Reason: "too large"}}
	}
	if outcome == report.Findings {
		r.Findings = []report.Finding{
			{Issue: event.Issue{ID: "a1", Path: "::x,y #é.md", Line: 2, EndLine: 3, Severity: "note", Message: hostile, Fix: hostile}, Excerpt: []report.Line{{Number: 2, Text: "::error::\x1b\n"}}},
		}
	}
	if outcome == report.Failed {
		r.Error, r.Cure = hostile, "Try again."
	}
	return r
}

func write(t *testing.T, outcome report.Outcome, format string) string {
	t.Helper()
	return printed(t, sample(outcome), format)
}

func printed(t *testing.T, r *report.Report, format string) string {
	t.Helper()
	var out strings.Builder
	if err := r.Write(ui.New(nil, &out, &out), format, "1.0"); err != nil {
		t.Fatal(err)
	}
	if strings.ContainsAny(out.String(), "\x1b\r") {
		t.Errorf("%s holds a control character: %q", format, out.String())
	}
	return out.String()
}

var outcomes = []report.Outcome{report.Clean, report.Findings, report.Empty, report.Failed}

func TestSARIFIsValidAndTellsOfFailure(t *testing.T) {
	for _, outcome := range outcomes {
		var log sarif.Report
		if err := json.Unmarshal([]byte(write(t, outcome, "sarif")), &log); err != nil {
			t.Fatal(err)
		}
		if err := log.Validate(); err != nil {
			t.Errorf("%s: %v", outcome, err)
		}
		if *log.Runs[0].Invocations[0].ExecutionSuccessful == (outcome == report.Failed) {
			t.Errorf("%s: wrong executionSuccessful", outcome)
		}
	}
	for _, want := range []string{`"./::x,y%20%23%C3%A9.md"`, `50% \\[a\\](b) {{0}}`} {
		if got := write(t, report.Findings, "sarif"); !strings.Contains(got, want) {
			t.Errorf("no %s in %s", want, got)
		}
	}
}

func TestJSONKeepsTextAndHasNoNulls(t *testing.T) {
	for _, outcome := range outcomes {
		var got report.Report
		text := write(t, outcome, "json")
		if err := json.Unmarshal([]byte(text), &got); err != nil || got.Outcome != outcome || got.Summary == "" || strings.Contains(text, "null") {
			t.Errorf("%v in %s", err, text)
		}
		if outcome == report.Findings && got.Findings[0].Message != hostile {
			t.Errorf("got %q", got.Findings[0].Message)
		}
	}
}

func TestOutsideTextGivesARunnerNoCommand(t *testing.T) {
	for _, outcome := range outcomes {
		for _, format := range []string{"text", "markdown", "json", "rdjson", "sarif"} {
			for line := range strings.Lines(write(t, outcome, format)) {
				if strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") {
					t.Errorf("%s: %q", format, line)
				}
			}
		}
		for line := range strings.Lines(write(t, outcome, "github")) {
			if command, _, _ := strings.Cut(strings.TrimPrefix(line, "::"), "::"); !strings.Contains(command, "title=Hypervigilant") {
				t.Errorf("github: %q", line)
			}
		}
	}
	const want = "\n" + `::notice file=%3A%3Ax%2Cy #é.md,line=2,endLine=3,title=Hypervigilant a1::::x,y #é.md:2: 50%25 [a](b) {0} \x1b[2J%0D%0A::stop`
	if got := write(t, report.Findings, "github"); !strings.Contains(got, want) || !strings.HasPrefix(got, "::notice title=Hypervigilant::1 finding open") {
		t.Errorf("got %q", got)
	}
}

func TestAFixIsOfferedOnlyWhereItCanBeApplied(t *testing.T) {
	for issue, offered := range map[event.Issue]bool{
		{Line: 2, Fix: "better"}:                       true,
		{Fix: "better"}:                                false,
		{Line: 2, Fix: "better", Removed: true}:        false,
		{Line: 2, Fix: "better " + secret.Placeholder}: false,
	} {
		issue.Path, issue.Severity = "a.md", "error"
		r := report.Report{Outcome: report.Findings, Findings: []report.Finding{{Issue: issue}}}
		for _, format := range []string{"markdown", "rdjson", "sarif"} {
			if strings.Contains(printed(t, &r, format), "better") != offered {
				t.Errorf("%s of %+v: offered is not %v", format, issue, offered)
			}
		}
	}
}

func TestReaches(t *testing.T) {
	r := report.Report{Findings: []report.Finding{{Issue: event.Issue{Severity: "warning"}}}}
	for severity, want := range map[string]bool{"error": false, "warning": true, "note": true, "never": false} {
		if r.Reaches(severity) != want {
			t.Errorf("Reaches(%q) = %v", severity, !want)
		}
	}
}
