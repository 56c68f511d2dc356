package cmd

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"hypervigilant/gitwatch"
	"hypervigilant/internal/git"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/project"
	"hypervigilant/internal/store"
	"hypervigilant/internal/ui"
)

type logCmd struct {
	projectArg
	Turn   int64  `placeholder:"ID" help:"Show this turn alone, with all its files."`
	File   string `placeholder:"PATH" predictor:"file" help:"Only turns that delivered or wrote this file or folder."`
	Commit string `placeholder:"REV" help:"Only turns for this commit."`
	Grep   string `placeholder:"TEXT" help:"Only turns whose reply, findings or error hold this text."`
	Limit  int    `short:"n" default:"20" help:"Show at most this many turns; 0 shows all."`
	JSON   bool   `name:"json" help:"Print a JSON array."`
}

func (logCmd) Help() string {
	return examples("log", "log --commit HEAD", "log --file notes/plan.md --grep deadline", "log --turn 12 --json")
}

func (c logCmd) Run(app *App) error {
	p, st, err := c.loadWithStore(app, toRead)
	if err != nil {
		return err
	}
	defer func() { _ = st.Close() }()
	commit, err := c.commit(app, p)
	if err != nil {
		return err
	}
	turns, err := st.Turns(store.TurnFilter{ID: c.Turn, File: c.file(p), Commit: commit, Text: c.Grep, Limit: c.Limit})
	switch {
	case err != nil:
		return store.Explain(p.StateDir, err)
	case c.Turn != 0 && len(turns) == 0:
		return problem.Setup("Run `hypervigilant log` for the turns that are kept.", "there is no turn %d", c.Turn)
	case c.JSON:
		return app.Term.JSON(append([]store.Turn{}, turns...))
	case len(turns) == 0:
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

// file is --file as the history spells it.
func (c logCmd) file(p *project.Project) string {
	if c.File == "" {
		return ""
	}
	if inside, err := filepath.Rel(p.Root, c.File); err == nil {
		return filepath.ToSlash(inside)
	}
	return filepath.ToSlash(filepath.Clean(c.File))
}

// commit resolves a name such as HEAD. The start of a hash needs no git, and may since have been pruned.
func (c logCmd) commit(app *App, p *project.Project) (string, error) {
	if hash := strings.ToLower(c.Commit); strings.Trim(hash, "0123456789abcdef") == "" {
		return hash, nil
	}
	hash, err := git.Line(app.Ctx, p.Root, "rev-parse", "--verify", "--end-of-options", c.Commit+"^{commit}")
	if err != nil {
		return "", problem.Setup("Give a hash, or a name that git knows here.", "there is no commit %q", c.Commit)
	}
	return hash, nil
}

func (c logCmd) print(term *ui.Terminal, turn store.Turn) {
	outcome := ui.Green(turn.Outcome)
	if turn.Outcome != store.Delivered {
		outcome = ui.Red(turn.Outcome)
	}
	term.Printf("%s  %s  %s to %s  %s, %s tokens\n", ui.Bold(fmt.Sprint("turn ", turn.ID)), turn.Started.Format(time.DateTime),
		strings.TrimSpace(string(turn.Trigger)+" "+gitwatch.Short(turn.Commit)), turn.Route, outcome, humanize.Comma(turn.Usage.Total))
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
		term.Printf("  %-7s %s %s %s\n", f.Severity, ui.Cyan(fmt.Sprintf("%s:%d:", f.Path, f.Line)), f.Message, ui.Dim("["+f.ID+"]"))
	}
	if turn.Problem != "" {
		term.Printf("  error   %s\n", turn.Problem)
	}
	if reply := strings.TrimSpace(turn.Reply); reply != "" {
		term.Printf("  | %s\n", ui.Text(strings.ReplaceAll(reply, "\n", "\n  | ")))
	}
	term.Printf("\n")
}
