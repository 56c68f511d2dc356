package cmd

import (
	"os"
	"time"

	"hypervigilant/internal/problem"
	"hypervigilant/internal/ui"
	"hypervigilant/service"
)

type serviceCmd struct {
	Add       serviceAddCmd       `cmd:"" help:"Have the service watch a project, and pin the configuration's sensitive keys."`
	Remove    serviceRemoveCmd    `cmd:"" help:"Take a project out of the service. Its state stays."`
	List      serviceListCmd      `cmd:"" help:"Show each project, and any trouble."`
	Run       serviceRunCmd       `cmd:"" help:"Watch all added projects, in the foreground."`
	Install   serviceInstallCmd   `cmd:"" help:"Run the service now and at each login, by systemd or launchd."`
	Uninstall serviceUninstallCmd `cmd:"" help:"Stop the installed service. The projects stay added."`
}

type (
	serviceAddCmd struct {
		projectArg
		Commits bool `help:"Take only its commits, and no saves."`
	}
	serviceRemoveCmd struct{ projectArg }
	serviceListCmd   struct {
		JSON bool `name:"json" help:"Print one JSON object."`
	}
	serviceRunCmd struct {
		Rest time.Duration `default:"10m" help:"Let a Letta server go after this long without work."`
		Port int           `help:"Serve the inbox on this port of 127.0.0.1. The default is the last one, or any that is free."`
		JSON bool          `name:"json" help:"Print one JSON event a line."`
	}
	serviceInstallCmd   struct{}
	serviceUninstallCmd struct{}
)

func (serviceCmd) Help() string {
	return "One process watches all your projects, on one Letta server.\n\n" +
		examples("service add ~/notes", "service install", "service list")
}

func (serviceAddCmd) Help() string {
	return examples("service add ~/notes", "service add --commits ~/src/api")
}
func (serviceRemoveCmd) Help() string    { return examples("service remove ~/notes") }
func (serviceListCmd) Help() string      { return examples("service list", "service list --json") }
func (serviceRunCmd) Help() string       { return examples("service run", "service run --rest 1h") }
func (serviceInstallCmd) Help() string   { return examples("service install") }
func (serviceUninstallCmd) Help() string { return examples("service uninstall") }

const serviceIsOff = "The service is not running. `hypervigilant service install` starts it now and at each login; `service run` runs it here."

func (c serviceAddCmd) Run(app *App) error {
	p, err := c.load(app)
	if err != nil {
		return err
	}
	hasHooks := true
	if c.Commits {
		queue, err := c.hooked()
		if err != nil {
			return err
		}
		hasHooks = queue.Installed()
	}
	added, err := service.Add(app.Ctx, p, c.Commits)
	if err != nil {
		return err
	}
	app.Term.Printf("Added %s.\n", added.Root)
	switch {
	case !hasHooks:
		app.Term.Warnf("no commit is noticed until you run `hypervigilant hooks install`")
	case added.Trouble != "":
		app.Term.Warnf("%s. %s", added.Trouble, added.Cure)
	}
	if added.State == service.Off {
		app.Term.Printf("%s\n", serviceIsOff)
	}
	return nil
}

func (c serviceRemoveCmd) Run(app *App) error {
	removed, err := service.Remove(app.Ctx, c.Path, c.Config)
	if err == nil {
		app.Term.Printf("Removed %s.\n", removed.Root)
	}
	return err
}

func (c serviceListCmd) Run(app *App) error {
	status, err := service.List()
	switch {
	case err != nil:
		return err
	case c.JSON:
		return app.Term.JSON(status)
	case status.Running:
		app.Term.Printf("The service is running (pid %d).\n", status.PID)
	default:
		app.Term.Printf("%s\n", serviceIsOff)
	}
	if len(status.Projects) == 0 {
		app.Term.Printf("It has no projects. `hypervigilant service add` gives it one.\n")
	}
	for _, p := range status.Projects {
		printServiceProject(app, p)
	}
	return nil
}

func printServiceProject(app *App, p service.Project) {
	place := p.Root
	if p.Config != "" {
		place += " --config " + p.Config
	}
	if p.Commits {
		place += " (commits only)"
	}
	app.Term.Printf("%-8s  %s  %s\n", string(p.State), ui.Bold(p.Name), place)
	for _, line := range []string{p.Trouble, p.Cure} {
		if line != "" {
			app.Term.Printf("          %s\n", line)
		}
	}
}

func (c serviceRunCmd) Run(app *App) error {
	if c.Rest < time.Second {
		return problem.Setup("Give a time such as 10m.", "--rest must be at least 1s")
	}
	return service.Run(app.Ctx, service.Options{Events: app.Term.ProjectEvents(c.JSON), Rest: c.Rest, Port: c.Port})
}

func (serviceInstallCmd) Run(app *App) error {
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	file, err := service.Install(app.Ctx, executable)
	if err == nil {
		app.Term.Printf("Installed %s, and started the service. `hypervigilant service list` shows how it fares.\n", file)
	}
	return err
}

func (serviceUninstallCmd) Run(app *App) error {
	file, err := service.Uninstall(app.Ctx)
	switch {
	case err != nil:
	case file == "":
		app.Term.Printf("The service was not installed.\n")
	default:
		app.Term.Printf("Stopped the service, and removed %s.\n", file)
	}
	return err
}
