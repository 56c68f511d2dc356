// Package report prints the result of a review, for people and for machines.
//
// Each format has a file of its own. All of them give the verdict, the open findings and every changed
// file that was not reviewed. Text from files or the model stays text: a terminal, a forge and a CI
// runner each obey something, and each format escapes what its reader would.
package report

import (
	"slices"

	"hypervigilant/internal/change"
	"hypervigilant/internal/event"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/secret"
	"hypervigilant/internal/ui"
)

const toolName = "hypervigilant"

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
	Changed      int           `json:"changed"`        // files in the range, selected or not
	Files        []event.File  `json:"files"`          // the selected ones
	Skipped      []change.Skip `json:"skipped"`        // those that this run did not review, selected or not
	Note         string        `json:"note,omitempty"` // on what lies outside the range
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

// hasFix is false for a fix that would write a mask into the file, or replace lines that are gone.
func (f Finding) hasFix() bool {
	return f.Fix != "" && f.Line > 0 && !f.Removed && !secret.HoldsMask(f.Fix)
}

// gravestFirst is the order for readers that show only so many findings.
func (r *Report) gravestFirst() []Finding {
	return slices.SortedStableFunc(slices.Values(r.Findings), func(a, b Finding) int { return finding.Rank(b.Severity) - finding.Rank(a.Severity) })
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

// Write prints the report as text, json, sarif, rdjson, markdown or github. Version is this program's.
func (r *Report) Write(term *ui.Terminal, format, version string) error {
	switch format {
	case "json":
		return term.JSON(r.document())
	case "sarif":
		return term.JSON(r.sarif(version))
	case "rdjson":
		return term.JSON(r.rdjson())
	case "markdown":
		_, err := term.Write([]byte(r.markdown(commentBytes)))
		return err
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
