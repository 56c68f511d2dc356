package cmd

import (
	"errors"
	"strings"

	"hypervigilant/internal/event"
	"hypervigilant/internal/report"
	"hypervigilant/internal/store"
	"hypervigilant/internal/ui"
)

type findingsCmd struct {
	JSON bool `help:"Print the findings as a JSON list."`

	List    findingsListCmd    `cmd:"" default:"withargs" help:"List the open findings."`
	Dismiss findingsDismissCmd `cmd:"" help:"Close a finding, and tell the agent not to raise it again."`
}

func (findingsCmd) Help() string {
	return examples("findings", "findings --json", `findings dismiss 3fa9c1 --why "Intended."`)
}

// listedFinding is a finding in --json output.
type listedFinding struct {
	event.Issue
	Conversation string `json:"conversation,omitempty"` // the review that it belongs to
}

type findingsListCmd struct{ projectArg }

func (findingsListCmd) Help() string { return examples("findings", "findings ~/notes --json") }

func (c *findingsListCmd) Run(app *App, parent *findingsCmd) error {
	e, err := app.engine(c)
	if err != nil {
		return err
	}
	open, err := e.Findings(app.Ctx)
	if err != nil {
		return err
	}
	if parent.JSON {
		return printFindingsJSON(app, open)
	}
	scope := ""
	for _, f := range open {
		if f.Scope != scope {
			scope = f.Scope
			app.Term.Printf("%s\n", ui.Bold("In the review of "+scope+":"))
		}
		report.PrintFinding(app.Term, f.Issue)
	}
	if len(open) == 0 {
		app.Term.Printf("No open findings.\n")
	}
	return nil
}

func printFindingsJSON(app *App, findings []store.Finding) error {
	listed := make([]listedFinding, len(findings))
	for i, f := range findings {
		listed[i] = listedFinding{f.Issue, f.Scope}
	}
	return app.Term.JSON(listed)
}

type findingsDismissCmd struct {
	ID           string  `arg:"" help:"The id that the finding is listed with."`
	Why          string  `placeholder:"TEXT" help:"The reason, which the agent is told."`
	Conversation *string `placeholder:"NAME" help:"The review that holds the finding; needed unless it ran in this folder."`
	projectFlag
}

func (findingsDismissCmd) Help() string {
	return examples(`findings dismiss 3fa9c1 --why "Intended."`, "findings dismiss 3fa9c1 --conversation pr-17")
}

func (c *findingsDismissCmd) Run(app *App, parent *findingsCmd) error {
	c.ID = strings.ToLower(strings.Trim(c.ID, "[] "))
	name, err := unlessBlank("--conversation", c.Conversation)
	if err != nil {
		return err
	}
	e, err := app.engine(c)
	if err != nil {
		return err
	}
	dismissed, err := e.Dismiss(app.Ctx, c.ID, c.Why, name)
	if parent.JSON {
		return errors.Join(err, printFindingsJSON(app, dismissed))
	}
	for _, f := range dismissed {
		app.Term.Printf("Dismissed ")
		report.PrintFinding(app.Term, f.Issue)
	}
	return err
}
