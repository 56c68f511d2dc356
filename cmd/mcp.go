package cmd

import (
	"os"

	"hypervigilant/engine/project"
	"hypervigilant/mcp"
)

type mcpCmd struct{ projectArg }

func (mcpCmd) Help() string {
	return "A coding agent starts this, and talks to it on standard input and output. The manual's page on coding agents has the set-ups.\n\n" +
		examples("mcp", "mcp ~/code/shop")
}

func (c mcpCmd) Run(app *App) error {
	load := func() (*project.Project, error) { return c.load(app) }
	return mcp.Serve(app.Ctx, os.Stdin, app.protocolOutput("a coding agent"), mcp.Options{Load: load, Version: currentVersion()})
}
