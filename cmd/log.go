package cmd

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"hypervigilant/gitwatch"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
	"hypervigilant/internal/ui"
)

type logCmd struct {
	projectArg
	Turn   int64  `placeholder:"ID" help:"Show this turn alone, with all its files."`
	File   string `placeholder:"PATH" predictor:"file" help:"Only turns that delivered or wrote this file or folder."`
	Commit string `placeholder:"REV" help:"Only turns for this commit, also from before a rebase or a new message."`
	Grep   string `placeholder:"TEXT" help:"Only turns whose reply, findings or error hold this text."`
	Limit  int    `short:"n" default:"20" help:"Show at most this many turns; 0 shows all."`
	Follow bool   `short:"f" help:"Show what a watcher or the hook's worker does from now on, as it happens."`
	JSON   bool   `name:"json" help:"Print a JSON array; with --follow, one event a line."`
}

func (logCmd) Help() string {
	return examples("log", "log --commit HEAD", "log --file notes/plan.md --grep deadline", "log --turn 12 --json", "log --follow")
}

func (c logCmd) Run(app *App) error {
	e, err := app.engine(c)
	if err != nil {
		return err
	}
	if c.Follow {
		if c.Turn != 0 || c.File+c.Commit+c.Grep != "" {
			return problem.Setup("Leave the filter out.", "--follow shows every event")
		}
		return e.Subscribe(app.Ctx, app.Term.Events(c.JSON))
	}
	history, err := e.Turns(app.Ctx, store.TurnFilter{ID: c.Turn, File: c.File, Commit: c.Commit, Text: c.Grep, Limit: c.Limit})
	turns := history.Turns
	if history.Note != "" {
		app.Term.Notef("%s", history.Note)
	}
	switch {
	case err != nil:
		return err
	case c.JSON:
		return app.Term.JSON(append([]store.Turn{}, turns...))
	case len(turns) == 0 && history.Note == "":
		app.Term.Notef("No turns to show.")
	}
	for _, turn := range turns {
		c.print(app.Term, turn)
	}
	if len(turns) == c.Limit && c.Turn == 0 && c.Limit > 0 {
		app.Term.Notef("These are the newest %d; `--limit 0` shows all.", c.Limit)
	}
	return nil
}

func (c logCmd) print(term *ui.Terminal, turn store.Turn) {
	outcome := ui.Green(turn.Outcome)
	if turn.Outcome != store.Delivered {
		outcome = ui.Red(turn.Outcome)
	}
	cause := strings.TrimSpace(string(turn.Trigger) + " " + gitwatch.Short(turn.Commit))
	if turn.Route != "" {
		cause += " to " + turn.Route
	}
	term.Printf("%s  %s  %s  %s, %s tokens\n", ui.Bold(fmt.Sprint("turn ", turn.ID)), turn.Started.Format(time.DateTime),
		cause, outcome, humanize.Comma(turn.Usage.Total))
	files := turn.Files
	if c.Turn == 0 {
		files = files[:min(len(files), maxRows)]
	}
	for _, f := range files {
		term.Printf("  %-7s %s\n", string(f.Event), ui.Cyan(strings.TrimPrefix(f.OldPath+" -> "+f.Path, " -> ")))
	}
	if more := turn.FileCount - len(files); more > 0 {
		term.Printf("  and %d more\n", more)
	}
	for _, path := range turn.Edits {
		term.Printf("  wrote   %s\n", ui.Cyan(path))
	}
	for _, f := range turn.Findings {
		term.Printf("  %-7s %s %s %s\n", f.Severity, ui.Cyan(f.Place()+":"), f.Message, ui.Dim("["+f.ID+"]"))
	}
	if turn.ByPerson {
		term.Printf("  > %s\n", ui.Text(strings.ReplaceAll(turn.Request, "\n", "\n  > ")))
	} else if turn.Request != "" { // a program wrote it, and it may quote anyone
		term.Printf("  sent    %s\n", ui.Text(strings.ReplaceAll(strings.TrimSpace(turn.Request), "\n", "\n          ")))
	}
	if turn.Problem != "" {
		term.Printf("  error   %s\n", turn.Problem)
	}
	if reply := strings.TrimSpace(turn.Reply); reply != "" {
		term.Printf("  | %s\n", ui.Text(strings.ReplaceAll(reply, "\n", "\n  | ")))
	}
	term.Printf("\n")
}
