package cmd

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"hypervigilant/internal/glob"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/report"
	"hypervigilant/internal/secret"
)

const (
	exitDone        = 0
	exitFailed      = 1
	exitUsage       = 2
	exitFindings    = 3
	exitInterrupted = 130
)

// errFindings ends a command that has printed findings at or above --fail-on.
var errFindings = errors.New("the review has findings")

// finish prints what went wrong, with its cure, and picks the exit code.
func (app *App) finish(err error) int {
	if closeErr := app.Term.Close(); err == nil {
		err = closeErr
	}
	interrupted := app.Ctx.Err() != nil
	expected := errors.Is(err, errFindings) || interrupted && errors.Is(err, context.Canceled)
	if err != nil && !expected {
		app.Term.Error(app.printable(err))
	}
	switch {
	case interrupted:
		return exitInterrupted
	case err == nil:
		return exitDone
	case errors.Is(err, errFindings):
		return exitFindings
	case problem.IsSetup(err):
		return exitUsage
	}
	return exitFailed
}

// printable makes an error fit for a log: it may quote a provider, which may quote a key.
func (app *App) printable(err error) error {
	if err == nil {
		return nil
	}
	secrets := secret.New(glob.Set{}, "")
	if app.loaded != nil {
		secrets = app.loaded.Secrets()
	}
	clean := func(text string) string { return report.Defuse(secrets.Mask("", text)) }
	return &problem.Problem{Err: errors.New(clean(err.Error())), Cure: clean(problem.Cure(err))}
}

// warn tells of a failure, if there is one, that does not end the command.
func (app *App) warn(err error) {
	if err != nil {
		app.Term.Warnf("%s", problem.Sentences(app.printable(err)))
	}
}

// orCure gives err a cure unless it has a better one of its own.
func orCure(err error, cure string) error {
	if err == nil || problem.Cure(err) != "" {
		return err
	}
	return problem.New(cure, "%w", err)
}

// untilInterrupted ends its context at the first signal, and the process at the second.
func untilInterrupted() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		<-signals
		cancel()
		<-signals
		os.Exit(exitInterrupted)
	}()
	return ctx
}
