package cmd

import (
	"hypervigilant/engine"
	"hypervigilant/engine/project"
)

// loader is the flags that name a project.
type loader interface {
	load(*App) (*project.Project, error)
}

// engine opens the project that the flags name, for a command that tells its events as text.
func (app *App) engine(flags loader) (*engine.Engine, error) {
	p, err := flags.load(app)
	if err != nil {
		return nil, err
	}
	return engine.New(p, app.engineOptions(false)), nil
}

func (app *App) engineOptions(asJSON bool) engine.Options {
	opts := engine.Options{Events: app.Term.Events(asJSON)}
	if app.Term.Interactive() {
		opts.Asker = app.Term
	}
	return opts
}
