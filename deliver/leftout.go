package deliver

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"hypervigilant/internal/change"
	"hypervigilant/internal/display"
	"hypervigilant/internal/selection"
)

// maxLeftOut is how many of each kind are named.
const maxLeftOut = 20

// LeftOut says what the agent is told of the files that a commit changes and a job does not carry: those that
// were skipped for a reason, and those that are not selected. Of the latter, the closed ones are only counted.
func LeftOut(ctx context.Context, access *selection.Access, skipped []change.Skip, unselected []string) []change.Skip {
	named, others := slices.Clone(skipped[:min(len(skipped), maxLeftOut)]), len(skipped)+len(unselected)
	unselected = unselected[:min(len(unselected), maxLeftOut)]
	reasons, _ := access.CheckCommitted(ctx, unselected) // with an error, none is open
	for i, path := range unselected {
		if reasons[i] == selection.Open {
			named = append(named, change.Skip{Path: path, Reason: "not selected for review, but you may read it"})
		}
	}
	if others -= len(named); others > 0 {
		named = append(named, change.Skip{Reason: display.Count(others, "file") + ", not named here"})
	}
	return named
}

// DescribeSkipped names for a person the files that a commit leaves out.
func DescribeSkipped(skipped []change.Skip) string {
	var lines []string
	for _, s := range skipped[:min(len(skipped), maxLeftOut)] {
		lines = append(lines, fmt.Sprintf("Left out: %q (%s)", s.Path, s.Reason))
	}
	if more := len(skipped) - maxLeftOut; more > 0 {
		lines = append(lines, fmt.Sprintf("Left out: %d more", more))
	}
	return strings.Join(lines, "\n")
}
