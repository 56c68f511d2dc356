// Package report prints the result of a review, for people and for machines.
package report

import (
	"fmt"
	"slices"
	"strings"

	"hypervigilant/internal/change"
	"hypervigilant/internal/display"
	"hypervigilant/internal/event"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/ui"
)

// Outcome is how a review ended.
type Outcome string

// Open findings outrank Empty, and a failure outranks them.
const (
	Clean    Outcome = "clean"
	Findings Outcome = "findings"
	Empty    Outcome = "empty"
	Failed   Outcome = "failed"
)

// Report is the result of a review. Paths are relative to the repository's top.
type Report struct {
	Outcome      Outcome       `json:"outcome"`
	Conversation string        `json:"conversation,omitempty"`
	Changed      int           `json:"changed"` // files in the range, selected or not
	Files        []event.File  `json:"files"`
	Skipped      []change.Skip `json:"skipped"`
	Findings     []Finding     `json:"findings"`
	Summary      string        `json:"summary"` // the agent's replies, or else the verdict
	Usage        event.Usage   `json:"usage"`
	Error        string        `json:"error,omitempty"`
	Cure         string        `json:"cure,omitempty"`
}

// Finding is an open finding with the lines around it.
type Finding struct {
	event.Issue
	Excerpt []Line `json:"-"`
}

// Line is a line of a file.
type Line struct {
	Number int
	Text   string
}

// Conclude gives r its outcome. Whatever went wrong, from the command line on, makes it a failure.
func (r *Report) Conclude(failure error) {
	switch {
	case failure != nil:
		r.Outcome, r.Error, r.Cure = Failed, failure.Error(), problem.Cure(failure)
	case len(r.Findings) > 0:
		r.Outcome = Findings
	case len(r.Files) == 0:
		r.Outcome = Empty
	default:
		r.Outcome = Clean
	}
}

// Reaches reports a finding of at least this severity. Any other word is never reached.
func (r *Report) Reaches(severity string) bool {
	bar := finding.Rank(severity)
	return bar > 0 && slices.ContainsFunc(r.Findings, func(f Finding) bool { return finding.Rank(f.Severity) >= bar })
}

// Write prints the report as text, json, sarif or github. Version is this program's.
func (r *Report) Write(term *ui.Terminal, format, version string) error {
	switch format {
	case "json":
		return term.JSON(r.document())
	case "sarif":
		return term.JSON(r.sarif(version))
	case "github":
		_, err := term.Write([]byte(r.annotations()))
		return err
	}
	r.printText(term)
	return nil
}

// document gives scripts lists that are empty rather than null, and always a summary.
func (r *Report) document() Report {
	doc := *r
	doc.Files = append([]event.File{}, r.Files...)
	doc.Skipped = append([]change.Skip{}, r.Skipped...)
	doc.Findings = append([]Finding{}, r.Findings...)
	if r.Summary == "" || r.Outcome == Failed {
		doc.Summary = r.verdictWithCause()
	}
	return doc
}

// verdict is the outcome in our own words.
func (r *Report) verdict() string {
	scope := display.Count(len(r.Files), "file") + " reviewed"
	if len(r.Files) == 0 {
		scope = display.Count(r.Changed, "file") + " changed, none selected"
	}
	switch r.Outcome {
	case Clean:
		return "Clean: " + scope + "."
	case Empty:
		return "Nothing to review: " + scope + "."
	case Findings:
		return fmt.Sprintf("%s open (%s): %s.", display.Count(len(r.Findings), "finding"), r.tally(), scope)
	case Failed:
	}
	return "The review failed."
}

func (r *Report) verdictWithCause() string {
	if r.Outcome != Failed {
		return r.verdict()
	}
	return strings.TrimSpace("The review failed: " + strings.TrimSuffix(r.Error, ".") + ". " + r.Cure)
}

func (r *Report) tally() string {
	counts := map[string]int{}
	for _, f := range r.Findings {
		counts[f.Severity]++
	}
	var parts []string
	for _, severity := range []string{finding.Error, finding.Warning, finding.Note} {
		if n := counts[severity]; n > 0 {
			parts = append(parts, display.Count(n, severity))
		}
	}
	return strings.Join(parts, ", ")
}
