package report_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"hypervigilant/internal/change"
	"hypervigilant/internal/report"
)

// GitHub shows ten annotations of each level.
func TestSkippedFilesCrowdOutNoAnnotation(t *testing.T) {
	r := sample(report.Findings)
	for i := range 12 {
		r.Skipped = append(r.Skipped, change.Skip{Path: fmt.Sprintf("%d.md", i), Reason: "too large"})
	}
	lines := strings.Split(strings.TrimSpace(printed(t, r, "github")), "\n")
	if len(lines) != 3 || strings.Count(lines[1], "Skipped ") != len(r.Skipped) || !strings.Contains(lines[2], "Hypervigilant a1") {
		t.Errorf("got %q", lines)
	}
}

func TestSARIFHasWhatCodeScanningReads(t *testing.T) {
	var log sarif.Report
	if err := json.Unmarshal([]byte(write(t, report.Findings, "sarif")), &log); err != nil {
		t.Fatal(err)
	}
	if rule := log.Runs[0].Tool.Driver.Rules[0]; rule.ShortDescription == nil || rule.FullDescription == nil || rule.Help == nil {
		t.Errorf("the rule lacks a text: %+v", rule)
	}
	if got := log.Runs[0].Results[0].PartialFingerprints["primaryLocationLineHash"]; got != "a1:1" {
		t.Errorf("the fingerprint is %q", got)
	}
}
