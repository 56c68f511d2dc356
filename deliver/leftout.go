package deliver

import (
	"context"
	"slices"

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
