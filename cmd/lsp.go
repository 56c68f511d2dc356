package cmd

import (
	"os"
	"path/filepath"

	"hypervigilant/engine/project"
	"hypervigilant/lsp"
)

type lspCmd struct {
	Path string `arg:"" optional:"" predictor:"dir" help:"The project root. The default is the nearest folder, from the editor's up, that has a configuration."`
	configFlag
	Stdio bool `hidden:"" help:"Does nothing; some editors pass it."`
}

func (lspCmd) Help() string {
	return "An editor starts this, and talks to it on standard input and output. The manual's page on editors has the set-ups.\n\n" +
		examples("lsp", "lsp ~/notes")
}

func (c lspCmd) Run(app *App) error {
	load := func(folder string) (*project.Project, error) {
		if c.Path != "" || c.Config != "" || folder == "" {
			return c.loadAt(app, c.Path)
		}
		if target, err := filepath.EvalSymlinks(folder); err == nil {
			folder = target
		}
		return c.loadAt(app, project.Nearest(folder))
	}
	return lsp.Serve(app.Ctx, os.Stdin, app.protocolOutput("an editor"), lsp.Options{Load: load, Version: currentVersion()})
}
