package cmd

import (
	"errors"

	"hypervigilant/internal/glob"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/project"
	"hypervigilant/internal/report"
	"hypervigilant/internal/secret"
)

// projectArg is embedded by commands that take the project as [path].
type projectArg struct {
	Path string `arg:"" optional:"" default:"." predictor:"dir" help:"The project root."`
	configFlag
}

func (a projectArg) load(app *App) (*project.Project, error) { return a.loadAt(app, a.Path) }

// projectFlag is embedded by commands whose argument is something else.
type projectFlag struct {
	Project string `default:"." placeholder:"PATH" predictor:"dir" help:"The project root."`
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
	for _, warning := range p.Config.Warnings {
		app.Term.Warnf("%s", warning)
	}
	return p, nil
}

// printable makes an error fit for a log: it may quote a provider, which may quote a key.
func (app *App) printable(err error) error {
	if err == nil {
		return nil
	}
	secrets := secret.New(glob.Set{}, "")
	if app.loaded != nil {
		secrets = app.loaded.Secrets()
	}
	clean := func(text string) string { return report.Defuse(secrets.Mask("", text)) }
	return &problem.Problem{Err: errors.New(clean(err.Error())), Cure: clean(problem.Cure(err))}
}
