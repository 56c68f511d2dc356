package cmd

import (
	"os"
	"strings"

	"hypervigilant/engine"
	"hypervigilant/engine/project"
	"hypervigilant/hooks"
	"hypervigilant/internal/display"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/ui"
)

type hooksCmd struct {
	Install   hooksInstallCmd   `cmd:"" help:"Add the git hooks, and pin the configuration's sensitive keys."`
	Uninstall hooksUninstallCmd `cmd:"" help:"Put the git hooks back as they were."`
	Status    hooksStatusCmd    `cmd:"" help:"Say whether commits will be reviewed."`
}

type (
	hooksInstallCmd   struct{ projectArg }
	hooksUninstallCmd struct{ projectArg }
	hooksStatusCmd    struct{ projectArg }
)

func (hooksCmd) Help() string {
	return "The hook queues each commit and returns at once. `log` and `findings` show the reviews.\n\n" +
		examples("hooks install", "hooks status", "hooks uninstall")
}

func (hooksInstallCmd) Help() string   { return examples("hooks install", "hooks install services/api") }
func (hooksUninstallCmd) Help() string { return examples("hooks uninstall") }
func (hooksStatusCmd) Help() string    { return examples("hooks status") }

// hooked needs no configuration, so that a broken one is no obstacle.
func (a projectArg) hooked() (*hooks.Project, error) {
	root, err := project.Locate(a.Path, a.Config)
	if err != nil {
		return nil, err
	}
	return hooks.Find(root, a.Config)
}

func (c hooksInstallCmd) Run(app *App) error {
	p, err := c.load(app)
	if err != nil {
		return err
	}
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	status, err := engine.New(p, engine.Options{}).InstallHooks(app.Ctx, executable)
	if err != nil {
		return err
	}
	if status.Fires() {
		app.Term.Printf("Installed in %s. Commit as usual; `hypervigilant log` shows the reviews.\n", status.Dir)
	}
	printHookLines(app, status)
	if !status.Fires() {
		return problem.New("Add the lines above; `hypervigilant hooks status` then shows that each hook will fire.",
			"commits are not reviewed yet")
	}
	if _, err := p.Backend(); err != nil {
		app.Term.Warnf("commits will wait: %s", hooks.Reason(err))
	}
	return nil
}

// printHookLines says what to add where the hooks are not ours to change.
func printHookLines(app *App, status hooks.Status) {
	if status.Complete() || status.Owner == "" {
		return
	}
	app.Term.Printf("No hook is changed, because %s. For commits to be reviewed:\n", status.Owner)
	for _, h := range status.Hooks {
		if h.Fires {
			continue
		}
		app.Term.Printf("\nAdd to %s, ahead of any exit:\n    %s\n", ui.Bold(h.File), ui.Text(strings.ReplaceAll(h.Add, "\n", "\n    ")))
		if h.Then != "" {
			app.Term.Printf("Then run: %s\n", h.Then)
		}
	}
	app.Term.Printf("\nThe lines do nothing for those who have not run `hypervigilant hooks install`.\n")
}

func (c hooksUninstallCmd) Run(app *App) error {
	hooked, err := c.hooked()
	if err != nil {
		return err
	}
	removed, err := engine.UninstallHooks(app.Ctx, hooked)
	switch {
	case err != nil:
		return err
	case !removed.WasInstalled:
		app.Term.Printf("The hooks were not installed for this project.\n")
	case removed.Others > 0:
		app.Term.Printf("Uninstalled. The hooks stay, for %s in this repository.\n", display.Count(removed.Others, "other project"))
	default:
		app.Term.Printf("Uninstalled. The hooks are as they were; a line that you added by hand now does nothing.\n")
	}
	if n := removed.Dropped; n > 0 {
		app.Term.Warnf("%s will not be reviewed", display.Count(n, "queued commit"))
	}
	return nil
}

func (c hooksStatusCmd) Run(app *App) error {
	hooked, err := c.hooked()
	if err != nil {
		return err
	}
	status, err := engine.StatusOfHooks(app.Ctx, hooked, func() (*project.Project, error) { return c.load(app) })
	if err != nil {
		return err
	}
	if !status.Installed {
		app.Term.Printf("Not installed for this project in this checkout, so no hook will fire. Run `hypervigilant hooks install`.\n")
		return nil
	}
	state := "Installed"
	if !status.Fires() {
		state = "Not fully installed"
	}
	app.Term.Printf("%s; git looks in %s\n", state, status.Dir)
	for _, h := range status.Hooks {
		verdict := ui.Green("will fire")
		if !h.Fires {
			verdict = ui.Red("will not fire")
		}
		app.Term.Printf("  %-15s  %s\n", h.Name, verdict)
	}
	if status.CatchesUp {
		app.Term.Printf("A commit that runs no hook is found in the reflog, by a watcher or at the next commit.\n")
	} else {
		app.Term.Printf("Commits that run none of the hooks that fire, as by `git am` or some editors, are not reviewed.\n")
	}
	if !status.Complete() && status.Owner == "" {
		app.Term.Printf("Run `hypervigilant hooks install` again.\n")
	}
	printHookLines(app, status.Status)
	app.Term.Printf("Queued: %s\nWorker's log: %s\n", display.Count(status.Queued, "commit"), status.Log)
	if status.Notice != "" {
		app.Term.Printf("%s\n", status.Notice)
	}
	app.warn(checkHookProgram(hooked))
	return nil
}

func checkHookProgram(hooked *hooks.Project) error {
	executable, _ := os.Executable() // an unknown one is compared with nothing
	return hooked.CheckProgram(executable)
}
