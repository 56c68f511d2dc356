package cmd

import (
	"errors"
	"fmt"
	"slices"

	"hypervigilant/engine/project"
	"hypervigilant/internal/backend"
	"hypervigilant/internal/display"
	"hypervigilant/internal/letta"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/ui"
)

type doctorCmd struct{ projectArg }

func (doctorCmd) Help() string { return examples("doctor", "doctor ~/notes --config reviewer.toml") }

// doctor carries what one check finds to those after it.
type doctor struct {
	app     *App
	project *project.Project
	backend *backend.Backend
	client  *letta.Client
	agent   letta.Agent
}

// check says in a line what it found, or fails with a cure.
type check struct {
	name  string
	needs []string // the checks that have to pass first
	run   func() (string, error)
}

// caution is a finding that deserves a look, and fails nothing.
type caution struct{ error }

func (c caution) Unwrap() error { return c.error }

// Run changes nothing. Its one message tries the model, in a conversation of its own.
func (c doctorCmd) Run(app *App) error {
	d := &doctor{app: app}
	defer func() {
		if d.backend != nil {
			d.backend.Close()
		}
	}()
	configured := []string{"configuration"}
	return d.examine([]check{
		{"configuration", nil, func() (string, error) { return d.checkConfiguration(c.projectArg) }},
		{"credentials", configured, d.checkCredentials},
		{"runtime", configured, d.checkRuntime},
		{"server", []string{"credentials", "runtime"}, d.checkServer},
		{"agent", []string{"server"}, d.checkAgent},
		{"model", []string{"agent"}, d.checkModel},
		{"reflection", []string{"agent"}, d.checkReflection},
		{"git", configured, d.checkGit},
		{"hooks", []string{"git"}, d.checkHooks},
		{"state", configured, d.checkState},
		{"drive", []string{"state"}, d.checkDrive},
	})
}

func (d *doctor) examine(checks []check) error {
	term := d.app.Term
	const row = "%-4s  %-13s  %s\n"
	var failures []error
	blockedBy := map[string]string{}
	for _, c := range checks {
		if at := slices.IndexFunc(c.needs, func(name string) bool { return blockedBy[name] != "" }); at >= 0 {
			blockedBy[c.name] = blockedBy[c.needs[at]]
			term.Printf(row, ui.Dim("skip"), c.name, ui.Dim("put "+blockedBy[c.name]+" right first"))
			continue
		}
		term.Progress("Checking: " + c.name)
		found, err := c.run()
		term.Progress("")
		switch _, mild := errors.AsType[caution](err); {
		case d.app.Ctx.Err() != nil:
			return d.app.Ctx.Err()
		case err == nil:
			term.Printf(row, ui.Green("ok"), c.name, found)
		case mild:
			term.Printf(row, ui.Yellow("warn"), c.name, err)
		default:
			term.Printf(row, ui.Red("FAIL"), c.name, d.app.printable(err))
			failures, blockedBy[c.name] = append(failures, err), c.name
		}
		if cure := problem.Cure(err); cure != "" {
			term.Printf(row, "", "", cure)
		}
	}
	if failures == nil {
		return nil
	}
	return &problem.Problem{Err: fmt.Errorf("%s failed", display.Count(len(failures), "check")), Setup: slices.ContainsFunc(failures, problem.IsSetup)}
}
