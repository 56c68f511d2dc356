package cmd

import (
	"maps"
	"runtime/debug"
	"slices"
	"time"

	"hypervigilant/engine"
	"hypervigilant/internal/event"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/report"
	"hypervigilant/internal/store"
	"hypervigilant/internal/ui"
)

type findingsCmd struct {
	JSON bool `help:"Print the findings as JSON."`

	List    findingsListCmd    `cmd:"" default:"withargs" help:"List the open findings."`
	Show    findingsShowCmd    `cmd:"" help:"Show a finding with its lines, its fix and its thread."`
	Reply   findingsReplyCmd   `cmd:"" help:"Argue with a finding. The agent answers, and may withdraw it."`
	Dismiss findingsDismissCmd `cmd:"" help:"Close findings, and tell the agent not to raise them again."`
	Reopen  findingsReopenCmd  `cmd:"" help:"Open findings again that were dismissed or resolved."`
}

func (findingsCmd) Help() string {
	return examples("findings", "findings --wait --fail-on error", "findings show 3fa9c1", `findings dismiss 3fa9c1 --why "Intended."`)
}

// listedFinding is a finding in --json output.
type listedFinding struct {
	event.Issue
	State        store.FindingState `json:"state"`
	Hidden       bool               `json:"hidden,omitempty"`
	Changed      bool               `json:"lines_changed,omitempty"`
	Unmerged     bool               `json:"fixed_in_worktree,omitempty"`
	Time         time.Time          `json:"time,omitzero"`
	Commit       string             `json:"commit,omitempty"`
	Branch       string             `json:"branch,omitempty"`
	Conversation string             `json:"conversation,omitempty"` // a review that it belongs to
	Why          string             `json:"why,omitempty"`
	Thread       []store.Reply      `json:"thread,omitempty"`
}

func listed(l finding.Located) listedFinding {
	f := listedFinding{Issue: l.Issue, State: l.State, Hidden: l.Hidden, Changed: l.Changed, Unmerged: l.IsOpen() && l.Unmerged != nil,
		Time: l.Time, Commit: l.Commit, Branch: l.Branch, Why: l.Why, Thread: l.Thread}
	if len(l.Reviews) > 0 {
		f.Conversation = slices.Sorted(maps.Keys(l.Reviews))[0]
	}
	return f
}

func printFindingsJSON(app *App, findings []finding.Located) error {
	all := make([]listedFinding, len(findings))
	for i, l := range findings {
		all[i] = listed(l)
	}
	return app.Term.JSON(all)
}

type findingsListCmd struct {
	projectArg
	All      bool   `help:"Also list closed findings, and those of other branches."`
	File     string `placeholder:"PATH" predictor:"file" help:"Only findings in this file or folder."`
	Severity string `enum:"error,warning,note" default:"note" help:"Only findings at least this severe: error, warning or note."`
	Wait     bool   `help:"First wait for the changes that are under review."`
	FailOn   string `enum:"error,warning,note,never" default:"never" help:"Exit 3 if a listed open finding is at least this severe: error, warning, note or never."`
}

func (findingsListCmd) Help() string {
	return examples("findings", "findings ~/notes --json", "findings --all --file docs", "findings --wait --fail-on warning")
}

func (c *findingsListCmd) Run(app *App, parent *findingsCmd) error {
	e, err := app.engine(c)
	if err != nil {
		return err
	}
	// This comes first, so that a turn which ends in between is not missed by both.
	var pending engine.Pending
	if c.Wait {
		err = e.AwaitReviews(app.Ctx)
	} else {
		pending, err = e.Pending(app.Ctx)
	}
	if err != nil {
		return err
	}
	debug.SetGCPercent(400) // the process is about to end, and collecting would take a seventh of a long list's time
	found, err := e.Findings(app.Ctx, engine.FindingFilter{All: c.All, File: c.File, Severity: c.Severity})
	if err != nil {
		return err
	}
	if parent.JSON {
		err = printFindingsJSON(app, found)
	} else {
		app.Term.Buffered(func() { c.print(app.Term, found) })
	}
	notePending(app.Term, pending)
	if hooked, err := c.hooked(); err == nil {
		app.warn(checkHookProgram(hooked)) // the list may then lack what the hooks have found
	}
	bar := finding.Rank(c.FailOn)
	if err == nil && bar > 0 && slices.ContainsFunc(found, func(l finding.Located) bool { return l.IsOpen() && finding.Rank(l.Severity) >= bar }) {
		return errFindings
	}
	return err
}

func (c *findingsListCmd) print(term *ui.Terminal, found []finding.Located) {
	for _, l := range found {
		report.PrintFinding(term, l.Issue)
		if standing := describeStanding(l); standing != string(store.FindingOpen) {
			term.Printf("  %s\n", ui.Dim("("+standing+")"))
		}
	}
	switch {
	case len(found) > 0:
	case c.All:
		term.Printf("No findings.\n")
	default:
		term.Printf("No open findings.\n")
	}
}

func notePending(term *ui.Terminal, pending engine.Pending) {
	switch {
	case !pending.Changes:
	case pending.Reason != "":
		term.Notef("Some changes have not been reviewed yet: %s", pending.Reason)
	case pending.Served:
		term.Notef("Some changes are still under review; `--wait` waits for them.")
	default:
		term.Notef("Some changes have not been reviewed yet; `hypervigilant watch --once` sends them.")
	}
}
