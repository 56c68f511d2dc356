package cmd

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strings"

	"hypervigilant/engine"
	"hypervigilant/engine/review"
	"hypervigilant/internal/event"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/report"
)

type reviewCmd struct {
	Range        *string `arg:"" optional:"" help:"A commit, A..B or A...B. The default is HEAD."`
	Staged       bool    `help:"Review the index instead."`
	Dirty        bool    `help:"Review the working tree, untracked files included, against HEAD or the range's base."`
	About        string  `placeholder:"TEXT" help:"What the changes are for, such as a pull request's description."`
	Conversation *string `placeholder:"NAME" help:"Carry on the review of this name. The default is the branch."`
	Format       string  `enum:"text,json,markdown,github,rdjson,sarif" default:"text" help:"What to print: ${enum}."`
	FailOn       string  `enum:"error,warning,note,never" default:"error" help:"Exit 3 on an open finding of at least this severity: ${enum}."`
	DryRun       bool    `help:"Print the messages and routes; contact nobody and store nothing."`
	projectFlag
}

func (reviewCmd) Help() string {
	return examples("review", "review --dirty", "review --staged", "review origin/main...HEAD --conversation pr-17 --format github") +
		"\n\nExit codes: 0 passed, 1 failed, 2 wrong usage or configuration, 3 findings at or above --fail-on."
}

func (c reviewCmd) Run(app *App) error {
	var result report.Report
	err := c.run(app, &result)
	if c.DryRun && err == nil && len(result.Files) > 0 {
		return nil
	}
	return c.conclude(app, &result, err)
}

func (c reviewCmd) run(app *App, result *report.Report) error {
	opts, err := c.options()
	if err != nil {
		return err
	}
	p, err := c.load(app)
	if err != nil {
		return err
	}
	return engine.New(p, engine.Options{DryRun: c.DryRun, Events: c.events(app)}).Review(app.Ctx, opts, result)
}

// conclude prints a whole document whatever went wrong, so that the next step of a script has something to read.
func (c reviewCmd) conclude(app *App, result *report.Report, failure error) error {
	result.Conclude(app.printable(failure))
	if c.streams(app) {
		result.Summary = ""
	}
	if err := c.appendStepSummary(result); err != nil {
		app.Term.Events(false)(event.Event{Kind: event.Warning, Text: "cannot write the job's summary: " + err.Error()})
	}
	err := result.Write(app.Term, c.Format, currentVersion())
	if err != nil || !result.Reaches(c.FailOn) || failure != nil && !review.IsInconclusive(failure) {
		return cmp.Or(failure, err)
	}
	if failure != nil {
		app.Term.Error(app.printable(failure))
	}
	return errFindings
}

// appendStepSummary puts the whole report on the job's page, since GitHub shows only the first annotations.
func (c reviewCmd) appendStepSummary(result *report.Report) error {
	name := os.Getenv("GITHUB_STEP_SUMMARY")
	if c.Format != "github" || name == "" {
		return nil
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString("\n" + result.StepSummary())
	return errors.Join(err, file.Close())
}

// formatIn finds --format in a command line that does not parse.
func formatIn(args []string) string {
	words := strings.Fields(strings.ReplaceAll(strings.Join(args, " "), "--format=", "--format "))
	if i := slices.Index(words, "--format"); i >= 0 && i+1 < len(words) {
		return words[i+1]
	}
	return ""
}

// options refuses what an unset variable in a CI job leaves, which would review the wrong thing and pass.
func (c reviewCmd) options() (opts review.Options, err error) {
	opts = review.Options{Staged: c.Staged, Dirty: c.Dirty, About: c.About, FailOn: c.FailOn}
	if c.Staged && c.Dirty {
		return opts, problem.Setup("Give one or the other: --dirty covers what is staged too.", "--staged does not go with --dirty")
	}
	if c.Staged && c.Range != nil {
		return opts, problem.Setup("Give one or the other.", "--staged takes no range")
	}
	if opts.Range, err = unlessBlank("the range", c.Range); err == nil {
		opts.Conversation, err = unlessBlank("--conversation", c.Conversation)
	}
	return opts, err
}

// unlessBlank returns an optional argument, or "" when it was left out.
func unlessBlank(name string, given *string) (string, error) {
	if given == nil {
		return "", nil
	}
	if strings.TrimSpace(*given) == "" {
		return "", problem.Setup("Check the variable that it comes from, or leave it out.", "%s is empty", name)
	}
	return *given, nil
}

// streams reports whether a person watches the reply arrive. A log gets it quoted in the report instead.
func (c reviewCmd) streams(app *App) bool { return c.Format == "text" && app.Term.Interactive() }

// events keeps stdout for the report.
func (c reviewCmd) events(app *App) event.Sink {
	show := app.Term.Events(c.DryRun && c.Format == "json")
	return func(e event.Event) {
		if e.Kind == event.Finding || e.Kind == event.Reply && !c.streams(app) {
			return
		}
		if e.Kind != event.Message && e.Kind != event.Reply {
			e = defused(e)
		}
		show(e)
	}
}

// defused keeps a CI runner from obeying what an event quotes.
func defused(e event.Event) event.Event {
	e.Route, e.Tool, e.Text = report.Defuse(e.Route), report.Defuse(e.Tool), report.Defuse(strings.Join(strings.Fields(e.Text), " "))
	e.Files = slices.Clone(e.Files)
	for i, f := range e.Files {
		e.Files[i].Path, e.Files[i].OldPath = report.Defuse(f.Path), report.Defuse(f.OldPath)
	}
	return e
}
