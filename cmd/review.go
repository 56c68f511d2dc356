package cmd

import (
	"strings"

	"hypervigilant/internal/event"
	"hypervigilant/internal/glob"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/report"
	"hypervigilant/internal/review"
	"hypervigilant/internal/secret"
)

type reviewCmd struct {
	Range        *string `arg:"" optional:"" help:"A commit, A..B or A...B. The default is HEAD."`
	Staged       bool    `help:"Review the index instead."`
	Conversation *string `placeholder:"NAME" help:"Carry on the review of this name. The default is the branch."`
	Format       string  `enum:"text,json,sarif,github" default:"text" help:"What to print: ${enum}."`
	FailOn       string  `enum:"error,warning,note,never" default:"error" help:"Exit 3 on an open finding of at least this severity: ${enum}."`
	DryRun       bool    `help:"Print the messages and routes; contact nobody and store nothing."`
	projectFlag
}

func (reviewCmd) Help() string {
	return examples("review", "review --staged", "review origin/main...HEAD --conversation pr-17 --format github") +
		"\n\nExit codes: 0 passed, 1 failed, 2 wrong usage or configuration, 3 findings at or above --fail-on."
}

// Run prints a whole document whatever goes wrong, so that the next step of a script has something to read.
func (c *reviewCmd) Run(app *App) error {
	var result report.Report
	secrets := secret.New(glob.Set{}, "")
	opts, err := c.options(app)
	if err == nil {
		p, loadErr := c.load(app)
		if err = loadErr; err == nil {
			secrets = p.Secrets()
			err = review.Run(app.Ctx, p, opts, &result)
		}
	}
	review.Conclude(&result, err, secrets)
	if c.DryRun && err == nil && result.Outcome != report.Empty {
		return nil
	}
	if c.streams(app) {
		result.Summary = ""
	}
	if writeErr := result.Write(app.Term, c.Format, currentVersion()); err == nil {
		err = writeErr
	}
	if err == nil && result.Reaches(c.FailOn) {
		return errFindings
	}
	return err
}

// options refuses what an unset variable in a CI job leaves, which would review the wrong thing and pass.
func (c *reviewCmd) options(app *App) (opts review.Options, err error) {
	opts = review.Options{Staged: c.Staged, DryRun: c.DryRun, Events: c.events(app)}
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
func (c *reviewCmd) streams(app *App) bool { return c.Format == "text" && app.Term.Interactive() }

// events keeps stdout for the report.
func (c *reviewCmd) events(app *App) event.Sink {
	show := app.Term.Events(c.DryRun && c.Format == "json")
	return func(e event.Event) {
		if e.Kind == event.Finding || e.Kind == event.Reply && !c.streams(app) {
			return
		}
		if e.Kind == event.ToolCall || e.Kind == event.TurnFail {
			e.Tool, e.Text = report.Defuse(e.Tool), report.Defuse(strings.Join(strings.Fields(e.Text), " "))
		}
		show(e)
	}
}
