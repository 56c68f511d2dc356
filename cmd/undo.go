package cmd

import (
	"hypervigilant/engine"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/report"
	"hypervigilant/internal/ui"
)

type undoCmd struct {
	projectArg
	Turn *int64 `placeholder:"ID" help:"Revert this turn, as log numbers it, instead of the last one that wrote."`
}

func (undoCmd) Help() string {
	return "Your own later edits stay. If they overlap the agent's, nothing is changed.\n\n" + examples("undo", "undo ~/notes --turn 42")
}

func (c undoCmd) Run(app *App) error {
	var turn int64
	if c.Turn != nil {
		if turn = *c.Turn; turn < 1 {
			return problem.Setup("Run `hypervigilant log` to see the turns.", "there is no turn %d", turn)
		}
	}
	e, err := app.engine(c)
	if err != nil {
		return err
	}
	undone, err := e.Undo(app.Ctx, turn)
	if undone != nil {
		printUndone(app.Term, undone, e.Project().Root)
	}
	return err
}

func printUndone(term *ui.Terminal, undone *engine.Undone, root string) {
	switch {
	case len(undone.Files) == 0:
		term.Printf("Turn %d was already reverted by hand.\n", undone.Turn)
	case undone.Root == root:
		term.Printf("Undid turn %d:\n", undone.Turn)
	default:
		term.Printf("Undid turn %d in %s:\n", undone.Turn, undone.Root)
	}
	for _, file := range undone.Files {
		switch {
		case file.Removed:
			term.Printf("  removed  %s\n", file.Path)
		case file.Merged:
			term.Printf("  reverted %s (later edits kept)\n", file.Path)
		default:
			term.Printf("  restored %s\n", file.Path)
		}
	}
	for _, f := range undone.Reopened {
		term.Printf("Reopened ")
		report.PrintFinding(term, f.Issue)
	}
	if undone.CommittedOn != "" {
		term.Printf("Committed on %s.\n", undone.CommittedOn)
	}
}
