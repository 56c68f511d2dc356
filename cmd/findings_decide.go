package cmd

import (
	"errors"

	"hypervigilant/engine"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/report"
	"hypervigilant/internal/store"
	"hypervigilant/internal/ui"
)

// decisionArgs is what dismiss and reopen share.
type decisionArgs struct {
	IDs          []string `arg:"" name:"id" help:"The ids that the findings are listed with."`
	Conversation *string  `placeholder:"NAME" help:"The review that holds the findings; needed unless it ran in this folder."`
	projectFlag
}

func (c decisionArgs) run(app *App, parent *findingsCmd, done string, decide func(e *engine.Engine, review string) ([]finding.Located, error)) error {
	name, err := unlessBlank("--conversation", c.Conversation)
	if err != nil {
		return err
	}
	e, err := app.engine(c)
	if err != nil {
		return err
	}
	decided, err := decide(e, name)
	if parent.JSON {
		return errors.Join(err, printFindingsJSON(app, decided))
	}
	for _, l := range decided {
		app.Term.Printf("%s ", done)
		report.PrintFinding(app.Term, l.Issue)
		if l.Hidden && l.State == store.FindingOpen {
			app.Term.Printf("  %s\n", ui.Dim("("+describeStanding(l)+")"))
		}
	}
	return err
}

type findingsDismissCmd struct {
	decisionArgs
	Why string `placeholder:"TEXT" help:"The reason, which the agent is told."`
}

func (findingsDismissCmd) Help() string {
	return examples(`findings dismiss 3fa9c1 --why "Intended."`, "findings dismiss 3fa9c1 b07e52 --conversation pr-17")
}

func (c *findingsDismissCmd) Run(app *App, parent *findingsCmd) error {
	return c.run(app, parent, "Dismissed", func(e *engine.Engine, review string) ([]finding.Located, error) {
		return e.Dismiss(app.Ctx, c.IDs, c.Why, review)
	})
}

type findingsReopenCmd struct{ decisionArgs }

func (findingsReopenCmd) Help() string { return examples("findings reopen 3fa9c1") }

func (c *findingsReopenCmd) Run(app *App, parent *findingsCmd) error {
	return c.run(app, parent, "Reopened", func(e *engine.Engine, review string) ([]finding.Located, error) {
		return e.Reopen(app.Ctx, c.IDs, review)
	})
}
