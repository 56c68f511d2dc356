// Package check runs the person's [check] command after the agent has written, and says what came of it.
//
// The command runs with the person's rights, and may run what the agent has just written. Nothing here is a
// sandbox. It does keep our credentials from the command (environment.go), bound what the command prints
// (output.go), and take out of that what the agent's tools would not have shown either (closed.go).
package check

import (
	"context"
	"errors"
	"fmt"
	"os/exec"

	"hypervigilant/internal/config"
	"hypervigilant/internal/event"
	"hypervigilant/internal/process"
	"hypervigilant/internal/secret"
	"hypervigilant/internal/selection"
	"hypervigilant/internal/store"
)

// Checker runs a command that the person has trusted. It is safe for concurrent use.
type Checker struct {
	Config  *config.Config
	Store   *store.Store
	Secrets *secret.Filter
}

// Folder is where a check runs. A guard.Guard is one.
type Folder interface {
	Root() string
	Access() *selection.Access
}

// Result is how a check ended. All of its text is masked and bounded.
type Result struct {
	Command  string
	Failure  string // such as "failed with exit status 1"; "" if it passed
	Output   string // of a failure, for the person
	ForAgent string // Output, less the lines that come from closed files
}

// Passed reports that the command exited with 0 in time.
func (r Result) Passed() bool { return r.Failure == "" }

// Consequence words a failure for the history.
func (r Result) Consequence() string {
	return "the check " + r.Failure + ", so this turn resolves nothing"
}

// Event tells the person.
func (r Result) Event() event.Event {
	if r.Passed() {
		return event.Event{Kind: event.Check, Outcome: "passed", Text: fmt.Sprintf("`%s` passed", r.Command)}
	}
	return event.Event{Kind: event.Check, Outcome: "failed", Text: fmt.Sprintf("`%s` %s\n%s", r.Command, r.Failure, r.Output)}
}

// Run waits for any other check of the project, in any process, and then runs the command.
// An error means that there is no result, as when ctx has ended.
func (c *Checker) Run(ctx context.Context, in Folder) (Result, error) {
	unlock, err := c.Store.Lock(ctx, store.CheckLock)
	if err != nil {
		return Result{}, err
	}
	defer unlock()
	limit := c.Config.Check.Timeout.Duration()
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var printed capture
	err = process.Shell{Line: c.Config.Check.Command, Dir: in.Root(), Env: c.environment(), Output: &printed}.Run(limited)

	result := Result{Command: c.Secrets.Mask("", c.Config.Check.Command)}
	switch exit, exited := errors.AsType[*exec.ExitError](err); {
	case err == nil:
		return result, nil
	case ctx.Err() != nil:
		return result, ctx.Err()
	case limited.Err() != nil:
		result.Failure = fmt.Sprintf("was stopped after %s, the timeout_ms under [check]", limit)
	case exited:
		result.Failure = "failed with " + exit.String()
	default:
		result.Failure = "could not be started: " + c.Secrets.Mask("", err.Error())
	}
	result.Output, result.ForAgent, err = c.screen(ctx, in, &printed)
	return result, err
}
