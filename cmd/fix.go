package cmd

import (
	"fmt"
	"slices"

	"hypervigilant/engine"
	"hypervigilant/internal/display"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/report"
	"hypervigilant/internal/ui"
)

type fixCmd struct {
	IDs []string `arg:"" optional:"" name:"id" help:"The ids that the findings are listed with."`
	All bool     `help:"Fix every open finding."`
	projectFlag
}

func (fixCmd) Help() string {
	return "A stored fix is written without asking, and `undo` reverts it. For a finding without one, or whose lines have changed, " +
		"the agent is asked, under the policy.\n\n" + examples("fix 3fa9c1 b07e52", "fix --all --project ~/notes")
}

func (c fixCmd) Run(app *App) error {
	if c.All == (len(c.IDs) > 0) {
		return problem.Setup("Run `hypervigilant findings` for the ids.", "give either the ids of findings or --all")
	}
	e, err := app.engine(c)
	if err != nil {
		return err
	}
	all, err := e.ApplyFixes(app.Ctx, c.IDs)
	if err != nil {
		printFixes(app.Term, slices.DeleteFunc(all, func(f *engine.Fixing) bool { return f.Patch == "" }), e.Project().Root)
		return err
	}
	if len(all) == 0 {
		app.Term.Printf("No open findings.\n")
	}
	printFixes(app.Term, all, e.Project().Root)

	asked := slices.DeleteFunc(slices.Clone(all), func(f *engine.Fixing) bool { return f.Outcome != engine.NeedsAgent })
	if err := e.AskToFix(app.Ctx, asked); err != nil {
		return err
	}
	for _, f := range asked {
		if f.Outcome == engine.Fixed {
			printFix(app.Term, "Resolved", f)
		} else {
			printFix(app.Term, "Still open", f)
		}
	}
	if left := slices.DeleteFunc(all, func(f *engine.Fixing) bool { return f.Outcome == engine.Fixed || f.Outcome == engine.Resolved }); len(left) > 0 {
		return fmt.Errorf("%s not fixed", display.Count(len(left), "finding"))
	}
	return nil
}

var fixLabels = [...]string{engine.NeedsAgent: "Asking the agent about", engine.Refused: "Not fixed", engine.Unchecked: "Still open",
	engine.Fixed: "Fixed", engine.Resolved: "Nothing to do for"}

func printFixes(term *ui.Terminal, all []*engine.Fixing, root string) {
	var told []int64
	for _, f := range all {
		printFix(term, fixLabels[f.Outcome], f)
		if f.Patch != "" {
			term.Patch(f.Patch)
		}
	}
	for _, f := range all {
		if f.Patch == "" || slices.Contains(told, f.Turn) {
			continue
		}
		if told = append(told, f.Turn); f.Root != root {
			term.Printf("Turn %d wrote in the worktree, %s.\n", f.Turn, f.Root)
		}
		term.Printf("`hypervigilant undo --turn %d` reverts what was written.\n", f.Turn)
	}
}

func printFix(term *ui.Terminal, label string, f *engine.Fixing) {
	term.Printf("%s ", label)
	report.PrintFinding(term, f.Finding.Issue)
	if f.Why != "" {
		term.Printf("  %s\n", ui.Dim("("+f.Why+")"))
	}
}
