package cmd

import (
	"hypervigilant/engine/project"
)

// projectArg is embedded by commands that take the project as [path].
type projectArg struct {
	Path string `arg:"" optional:"" predictor:"dir" help:"The project root. The default is the nearest folder, from this one up, that has a configuration."`
	configFlag
}

func (a projectArg) load(app *App) (*project.Project, error) { return a.loadAt(app, a.Path) }

// projectFlag is embedded by commands whose argument is something else.
type projectFlag struct {
	Project string `placeholder:"PATH" predictor:"dir" help:"The project root. The default is the nearest folder, from this one up, that has a configuration."`
	configFlag
}

func (f projectFlag) load(app *App) (*project.Project, error) { return f.loadAt(app, f.Project) }

type configFlag struct {
	Config string `placeholder:"FILE" predictor:"file" help:"Read this configuration instead of hypervigilant.toml."`
}

func (f configFlag) loadAt(app *App, path string) (*project.Project, error) {
	p, err := project.Load(path, f.Config)
	if err != nil {
		return nil, err
	}
	app.loaded = p
	return p, nil
}
