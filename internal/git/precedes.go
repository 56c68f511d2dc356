package git

import (
	"context"
	"sync"
)

// Precedes returns a test for the commits that were made on top of this one. It runs git once for each.
// A commit that the repository lacks is not among them.
func Precedes(ctx context.Context, dir, commit string) func(later string) bool {
	var known sync.Map
	return func(later string) bool {
		if commit == "" || later == "" || later == commit {
			return false
		}
		answer, ok := known.Load(later)
		if !ok {
			_, err := Run(ctx, dir, "merge-base", "--is-ancestor", "--end-of-options", commit, later)
			answer = err == nil
			known.Store(later, answer)
		}
		return answer == true
	}
}
