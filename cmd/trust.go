package cmd

import (
	"os"

	"hypervigilant/internal/ui"
)

type trustCmd struct{ projectArg }

func (trustCmd) Help() string {
	return "A checkout can change the configuration. A watcher or the hook's worker then waits for this command\n" +
		"before it uses another agent or server, selects more files, or is allowed more.\n\n" + examples("trust", "trust ~/notes")
}

func (c trustCmd) Run(app *App) error {
	e, err := app.engine(c)
	if err != nil {
		return err
	}
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	differences, err := e.Trust(app.Ctx, executable)
	for _, d := range differences {
		app.Term.Printf("%s\n  %s\n  %s\n", ui.Bold(d.Key), ui.Red("- "+d.Old), ui.Green("+ "+d.New))
	}
	if err == nil {
		app.Term.Printf("Trusted %s%s.\n", e.Project().Config.File, note(len(differences) == 0, "nothing in it was waiting for that"))
	}
	return err
}
