package cmd

import (
	"hypervigilant/internal/project"
	"hypervigilant/internal/watch"
)

// workerCmd is what the commit hook starts in the background.
type workerCmd struct {
	projectArg
}

func (c workerCmd) Run(app *App) error {
	queue, err := c.hooked()
	if err != nil {
		return err
	}
	queue.BecomeWorker()
	load := func() (*project.Project, error) { return project.Load(c.Path, c.Config) }
	return watch.Work(app.Ctx, queue, load, watch.Options{Events: app.Term.Events(false)})
}
