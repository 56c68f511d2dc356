package engine

import (
	"context"

	"hypervigilant/engine/project"
	"hypervigilant/hooks"
	"hypervigilant/internal/event"
	"hypervigilant/internal/git"
)

// Trust accepts the configuration as it was loaded, and returns what was new in it.
// A running watcher notices by itself. For commits that waited, program is started as a worker.
func (e *Engine) Trust(ctx context.Context, program string) ([]project.Difference, error) {
	p := e.Project()
	differences, err := p.Trust(ctx)
	if err != nil {
		return nil, err
	}
	queue, err := hooks.Find(p.Root, p.Config.File)
	if git.IsAbsent(err) || err == nil && !queue.Installed() {
		return differences, nil
	} else if err != nil {
		return differences, err
	}
	return differences, resumeQueue(queue, program)
}

// tellWithheld says once that a wider selection waits for trust, however often a run starts again.
func (e *Engine) tellWithheld() {
	text := e.Project().Withheld
	if told := e.withheld.Swap(&text); text != "" && (told == nil || *told != text) {
		e.emit(event.Event{Kind: event.Warning, Text: text})
	}
}
