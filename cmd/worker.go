package cmd

import (
	"hypervigilant/engine"
	"hypervigilant/engine/project"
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
	return engine.Work(app.Ctx, queue, load, engine.Options{Events: app.Term.Events(false)})
}
