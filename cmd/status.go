package cmd

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"hypervigilant/engine"
	"hypervigilant/gitwatch"
	"hypervigilant/internal/display"
	"hypervigilant/internal/event"
	"hypervigilant/internal/ui"
	"hypervigilant/snapshot"
)

// maxRows is the most entries that a list in `status` shows; --json has them all.
const maxRows = 10

type statusCmd struct {
	projectArg
	JSON bool `name:"json" help:"Print one JSON object."`
}

func (statusCmd) Help() string { return examples("status ~/notes", "status --json") }

func (c statusCmd) Run(app *App) error {
	p, err := c.load(app)
	if err != nil {
		return err
	}
	// The scanner's warnings all stand under "Skipped".
	s, err := engine.New(p, engine.Options{Events: func(e event.Event) {
		if e.Kind == event.Progress {
			app.Term.Progress(e.Text)
		}
	}}).Status(app.Ctx)
	if err != nil {
		return err
	}
	if c.JSON {
		return app.Term.JSON(s)
	}
	out := statusPrinter{app.Term}
	out.setup(s)
	out.files(s)
	out.delivery(s)
	return nil
}

type statusPrinter struct{ *ui.Terminal }

// row prints a label and its lines, or nothing when there are none.
func (p statusPrinter) row(label string, lines ...string) {
	for i, line := range lines {
		if i == maxRows {
			line = fmt.Sprintf("and %d more", len(lines)-maxRows)
		}
		if i > maxRows || line == "" {
			return
		}
		p.Printf("%s %s\n", ui.Bold(fmt.Sprintf("%-11s", label)), line)
		label = ""
	}
}

func (p statusPrinter) setup(s *engine.Status) {
	p.row("Project", s.Project+" in "+s.Root+note(s.Network, "network drive"))
	p.row("Agent", s.AgentID+" on the "+s.Backend+" backend"+note(s.Model != "", s.Model))
	if s.Personal != nil {
		p.row("Personal", strings.Join(s.Personal, ", ")+", from "+s.PersonalFile)
	}
	p.row("Policy", string(s.Policy)+note(s.Overridden, "set by `permissions`"))
	p.row("State", s.StateDir)
	p.row("Watcher", cmp.Or(s.Watcher, "not running")+note(s.Worker, "the hook's worker is running"))
	if s.WorktreeError != "" {
		p.row("Worktree", s.WorktreeError)
	}
	if w := s.Worktree; w != nil {
		p.row("Worktree", w.Path+note(w.Missing, "deleted by hand"), fmt.Sprintf("%s: %s, %s", w.Branch+note(w.For != "", "for "+w.For),
			display.Count(len(w.Unmerged), "unmerged commit"), display.Count(len(w.Uncommitted), "uncommitted file")))
		for _, other := range w.Others {
			p.row("Worktree", other.Path, fmt.Sprintf("%s: %s, %s", other.Branch+note(other.For != "", "for "+other.For),
				display.Count(other.Unmerged, "unmerged commit"), display.Count(other.Uncommitted, "uncommitted file")))
		}
	}
}

func (p statusPrinter) files(s *engine.Status) {
	f := s.Files
	p.row("Selected", fmt.Sprintf("%s: %s, %s", display.Count(f.Files(), "file"), tally(f.Text, "text"), tally(f.Binary, "binary")))
	var skipped []string
	for _, skip := range f.Skipped {
		skipped = append(skipped, skip.Path+": "+skip.Reason)
	}
	p.row("Skipped", skipped...)
	p.row("Git ignores", f.Ignored...)
	if !s.Baseline {
		p.row("Pending", "nothing is recorded yet: `watch` starts from the files as they are, and `scan` sends them")
		return
	}
	p.row("Pending", fmt.Sprintf("%d new, %d changed, %d deleted", len(f.New), len(f.Changed), len(f.Deleted)))
	p.row("  new", f.New...)
	p.row("  changed", f.Changed...)
	p.row("  deleted", f.Deleted...)
}

func (p statusPrinter) delivery(s *engine.Status) {
	routes := []string{s.Routing + " routing, " + display.Count(len(s.Routes), "conversation")}
	for _, r := range s.Routes {
		routes = append(routes, r.Route+": "+r.ID)
	}
	p.row("Routes", routes...)
	p.row("Held", s.Hold)
	var waiting []string
	for _, w := range s.Waiting {
		what := strings.TrimSpace(string(w.Trigger) + " " + gitwatch.Short(w.Commit))
		waiting = append(waiting, fmt.Sprintf("%s: %s, %s", w.Route, what, display.Count(w.Files, "file"))+note(w.Reason != "", w.Reason))
	}
	p.row("Waiting", waiting...)
	if s.WorkerLog != "" {
		p.row("Commits", fmt.Sprintf("%d queued; the worker's log is %s", s.QueuedCommits, s.WorkerLog), s.QueueReason)
	}
	p.row("Findings", fmt.Sprintf("%d open", s.OpenFindings))
	spent := s.TokensPerDay > 0 && s.TokensToday >= s.TokensPerDay
	p.row("Tokens", fmt.Sprintf("%s today, %s in all", humanize.Comma(s.TokensToday), humanize.Comma(s.TokensTotal))+
		note(spent, "tokens_per_day is reached, so changes wait"))
	p.row("Last error", s.LastError)
}

func tally(t snapshot.Tally, kind string) string {
	return fmt.Sprintf("%d %s", t.Files, kind) + note(t.Files > 0, humanize.Bytes(uint64(t.Bytes)))
}

func note(applies bool, text string) string {
	if !applies {
		return ""
	}
	return " (" + text + ")"
}
