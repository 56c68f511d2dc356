package report

import (
	"fmt"
	"strings"

	"hypervigilant/internal/display"
)

// What GitHub takes, with a margin: 65,536 characters in a comment, and 1 MiB in a step's summary.
const (
	commentBytes     = 60_000
	stepSummaryBytes = 1_000_000
)

// maxReplyBytes leaves most of a comment to the findings.
const maxReplyBytes = 8 << 10

// StepSummary is the report as Markdown, for a CI job's page.
func (r *Report) StepSummary() string { return r.markdown(stepSummaryBytes) }

// markdown has the verdict first, so that a cut at limit takes the least important part.
func (r *Report) markdown(limit int) string {
	blocks := []string{"### Hypervigilant\n\n" + prose(r.verdictWithCause()) + "\n"}
	if r.Summary != "" {
		blocks = append(blocks, "\n"+prefixed("> ", prose(display.Clip(r.Summary, maxReplyBytes))))
	}
	for _, f := range r.gravestFirst() {
		blocks = append(blocks, f.markdown())
	}
	for _, group := range r.skippedByReason() {
		blocks = append(blocks, "\n**Not reviewed:** "+prose(group.reason)+"\n\n")
		for _, path := range group.paths {
			blocks = append(blocks, "- "+code(path)+"\n")
		}
	}
	var out strings.Builder
	for _, block := range blocks {
		if out.Len()+len(block) > limit {
			return out.String() + "\nThe rest does not fit here. `--format json` has all of it.\n"
		}
		out.WriteString(block)
	}
	return out.String()
}

func (f Finding) markdown() string {
	text := fmt.Sprintf("\n**%s** at %s (%s)\n\n%s\n", prose(f.Severity), code(f.Place()), code(f.ID), prose(f.Message))
	if f.hasFix() {
		text += "\nSuggested in its place:\n\n" + addedLines(f.Fix)
	}
	return text
}
