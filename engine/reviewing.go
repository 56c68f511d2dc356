package engine

import "hypervigilant/internal/store"

// Reviewing is which changes reach the agent without anyone asking.
type Reviewing int

// A watcher takes commits too.
const (
	ReviewsNothing Reviewing = iota
	ReviewsCommits           // the hooks are installed
	ReviewsSaves             // `watch` or the service is running
)

// Reviewing looks at a lock and at the hooks, and no further.
func (e *Engine) Reviewing() Reviewing {
	p := e.Project()
	if p.HasState() && store.IsLocked(p.StateDir, store.OwnerLock) {
		return ReviewsSaves
	}
	if e.installedQueue() != nil {
		return ReviewsCommits
	}
	return ReviewsNothing
}
