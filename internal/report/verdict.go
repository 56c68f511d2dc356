package report

import (
	"fmt"
	"slices"
	"strings"

	"hypervigilant/internal/change"
	"hypervigilant/internal/display"
	"hypervigilant/internal/finding"
)

// ReviewedEarlier is the reason for a file that was not sent again.
const ReviewedEarlier = "unchanged since an earlier run reviewed it"

// verdict is the outcome in our own words.
func (r *Report) verdict() string {
	text := "The review failed."
	switch r.Outcome {
	case Clean:
		text = "Clean: " + r.scope() + "."
	case Empty:
		text = "Nothing to review: " + r.scope() + "."
	case Findings:
		text = fmt.Sprintf("%s open (%s): %s.", display.Count(len(r.Findings), "finding"), r.tally(), r.scope())
	case Failed:
	}
	return strings.TrimSpace(text + " " + r.Note)
}

func (r *Report) verdictWithCause() string {
	if r.Outcome != Failed {
		return r.verdict()
	}
	return strings.TrimSpace("The review failed: " + strings.TrimSuffix(r.Error, ".") + ". " + r.Cure)
}

// scope says how much of the change the verdict is about.
func (r *Report) scope() string {
	if len(r.Files) == 0 {
		return display.Count(r.Changed, "file") + " changed, none selected"
	}
	earlier, left := 0, map[string]bool{}
	for _, skip := range r.Skipped {
		if skip.Reason == ReviewedEarlier {
			earlier++
		} else {
			left[skip.Path] = true
		}
	}
	reviewed := 0
	for _, f := range r.Files {
		if !left[f.Path] {
			reviewed++
		}
	}
	text := display.Count(reviewed, "file") + " reviewed"
	if earlier > 0 {
		text += fmt.Sprintf(" (%d by an earlier run)", earlier)
	}
	if len(left) > 0 {
		text += fmt.Sprintf(", %d not", len(left))
	}
	return text
}

func (r *Report) tally() string {
	counts := map[string]int{}
	for _, f := range r.Findings {
		counts[f.Severity]++
	}
	var parts []string
	for _, severity := range finding.Severities() {
		if n := counts[severity]; n > 0 {
			parts = append(parts, display.Count(n, severity))
		}
	}
	return strings.Join(parts, ", ")
}

// skipGroup is the files that were skipped for one reason.
type skipGroup struct {
	reason string
	paths  []string
}

// skippedByReason puts the files of earlier runs last, as they need nobody's attention.
func (r *Report) skippedByReason() (groups []skipGroup) {
	isEarlier := func(s change.Skip) bool { return s.Reason == ReviewedEarlier }
	others := slices.DeleteFunc(slices.Clone(r.Skipped), isEarlier)
	earlier := slices.DeleteFunc(slices.Clone(r.Skipped), func(s change.Skip) bool { return !isEarlier(s) })
	for _, skip := range slices.Concat(others, earlier) {
		i := slices.IndexFunc(groups, func(g skipGroup) bool { return g.reason == skip.Reason })
		if i < 0 {
			i, groups = len(groups), append(groups, skipGroup{reason: skip.Reason})
		}
		groups[i].paths = append(groups[i].paths, skip.Path)
	}
	return groups
}
