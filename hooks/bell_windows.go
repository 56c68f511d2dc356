package hooks

import "time"

// Listen calls look, and reports that there is no bell to wait for.
func (p *Project) Listen(_ time.Duration, look func()) bool {
	look()
	return false
}

// Ring does nothing: a watcher polls the queue.
func (p *Project) Ring() {}
