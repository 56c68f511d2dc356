package cmd

import "hypervigilant/internal/watch"

// workerCmd is what the commit hook starts in the background.
type workerCmd struct {
	projectArg
}

func (c workerCmd) Run(app *App) error {
	p, err := c.load(app)
	if err != nil {
		return err
	}
	return watch.Work(app.Ctx, p, watch.Options{Events: app.Term.Events(false)})
}
