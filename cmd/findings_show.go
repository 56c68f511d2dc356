package cmd

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"hypervigilant/gitwatch"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/report"
	"hypervigilant/internal/store"
	"hypervigilant/internal/ui"
)

type findingsShowCmd struct {
	ID string `arg:"" help:"The id that the finding is listed with."`
	projectFlag
}

func (findingsShowCmd) Help() string {
	return examples("findings show 3fa9c1", "findings show 3fa9c1 --json")
}

func (c *findingsShowCmd) Run(app *App, parent *findingsCmd) error {
	e, err := app.engine(c)
	if err != nil {
		return err
	}
	l, err := e.Finding(app.Ctx, c.ID)
	if err != nil {
		return err
	} else if parent.JSON {
		return app.Term.JSON(listed(l))
	}
	term := app.Term
	report.PrintFinding(term, l.Issue)
	printBlock(term, "State", describeStanding(l))
	printBlock(term, "Raised", describeOrigin(l.Finding))
	switch {
	case l.Removed:
		printBlock(term, "Removed", l.Quote)
	case l.Changed:
		printBlock(term, "Was", l.Quote)
	default:
		printBlock(term, "Text", l.Quote)
	}
	printBlock(term, "Fix", l.Fix)
	for _, reply := range l.Thread {
		term.Printf("\n%s\n", ui.Dim(fmt.Sprintf("The %s, %s:", reply.From, reply.Time.Local().Format(time.DateTime))))
		printBlock(term, "", reply.Text)
	}
	return nil
}

// printBlock marks each line, so that text from a file or the model cannot pass for a line of ours.
func printBlock(term *ui.Terminal, label, text string) {
	for line := range strings.Lines(text) {
		term.Printf("  %-7s %s %s\n", label, ui.Dim("|"), ui.Text(report.Defuse(strings.TrimRight(line, "\r\n"))))
		label = ""
	}
}

// describeStanding is a finding's state, with what a person needs to make sense of it.
func describeStanding(l finding.Located) string {
	switch {
	case l.State == store.FindingOpen && l.Hidden:
		return "open, but its text is not here"
	case l.State == store.FindingOpen && l.Unmerged != nil:
		return "fixed in the worktree; `hypervigilant worktree merge` closes it"
	case l.Deleted:
		return "resolved: its file was deleted"
	case l.Why != "":
		return "dismissed: " + l.Why
	}
	return string(l.State)
}

func describeOrigin(f store.Finding) string {
	var parts []string
	if !f.Time.IsZero() {
		parts = append(parts, f.Time.Local().Format(time.DateTime))
	}
	if f.Branch != "" && f.Branch != finding.Detached {
		parts = append(parts, "on "+f.Branch)
	}
	if f.Commit != "" {
		parts = append(parts, "commit "+gitwatch.Short(f.Commit))
	}
	if f.Turn != 0 {
		parts = append(parts, fmt.Sprint("turn ", f.Turn))
	}
	for _, name := range slices.Sorted(maps.Keys(f.Reviews)) {
		parts = append(parts, "in the review of "+name)
	}
	return strings.Join(parts, ", ")
}
