package hooks

import "time"

// Listen calls look, and reports that there is no pipe to wait for.
func (p *Project) Listen(_ time.Duration, look func()) bool {
	look()
	return false
}

// Wake does nothing: a watcher polls the queue.
func (p *Project) Wake() {}
