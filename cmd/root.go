// Package cmd is the command line: the grammar, a file a command, and the exit codes.
package cmd

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/alecthomas/kong"

	"hypervigilant/engine/project"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/report"
	"hypervigilant/internal/ui"
)

const program = "hypervigilant"

// grammar lists the commands in the order that help shows them. Each has
// Run(*App) error, and Help() string for its examples.
type grammar struct {
	Init          initCmd          `cmd:"" help:"Set a folder up, and pick or create its agent."`
	Watch         watchCmd         `cmd:"" help:"Send each save to the agent."`
	Scan          scanCmd          `cmd:"" help:"Send the selected files as they are, once."`
	Status        statusCmd        `cmd:"" help:"Show what is selected, what waits and why."`
	Log           logCmd           `cmd:"" help:"Show past turns, newest first."`
	Conversations conversationsCmd `cmd:"" help:"List the conversations, or start new ones."`
	Runtime       runtimeCmd       `cmd:"" help:"Install and set up the Letta runtime, for the local and cloud backends."`
	Permissions   permissionsCmd   `cmd:"" help:"Show or change whether the agent may write."`
	Trust         trustCmd         `cmd:"" help:"Show and accept a change to the configuration that delivery waits for."`
	Undo          undoCmd          `cmd:"" help:"Revert what the agent wrote in a turn."`
	Review        reviewCmd        `cmd:"" help:"Review a commit, a range or the index, with an exit code for scripts."`
	Findings      findingsCmd      `cmd:"" help:"List, show, dismiss or reopen findings."`
	Inbox         inboxCmd         `cmd:"" help:"Open the page with findings, turns, lessons and what waits."`
	Memory        memoryCmd        `cmd:"" help:"List what the agent has been taught, or teach it."`
	Ask           askCmd           `cmd:"" help:"Say something to the agent, and get its answer."`
	Fix           fixCmd           `cmd:"" help:"Apply the fixes of findings, or ask the agent for them."`
	Prompts       promptsCmd       `cmd:"" help:"List prompt rules, or test them on a path."`
	Hooks         hooksCmd         `cmd:"" help:"Have each git commit reviewed."`
	Service       serviceCmd       `cmd:"" help:"Watch all your projects in the background, in one process."`
	LSP           lspCmd           `cmd:"" name:"lsp" help:"Show findings in an editor, as a language server."`
	MCP           mcpCmd           `cmd:"" name:"mcp" help:"Let a coding agent have its work reviewed, as an MCP server."`
	Worktree      worktreeCmd      `cmd:"" help:"Look at, merge or remove the agent's branch."`
	Doctor        doctorCmd        `cmd:"" help:"Check the configuration, the agent, git and the drive."`
	Completion    completionCmd    `cmd:"" help:"Print the completion script for a shell."`
	Version       versionCmd       `cmd:"" help:"Print the version."`
	Help          helpCmd          `cmd:"" help:"Show help for a command."`
	Worker        workerCmd        `cmd:"" hidden:"" help:"Deliver the commits that the hook has queued."`
	Man           manCmd           `cmd:"" hidden:"" help:"Print the manual page."`

	ShowVersion versionFlag `name:"version" short:"v" help:"Print the version."`
}

// App is what every command runs with.
type App struct {
	Ctx  context.Context // ends at the first interrupt
	Term *ui.Terminal

	loaded *project.Project // nil until a configuration has been read
}

// Main runs the command line and exits.
func Main() {
	app := &App{Ctx: untilInterrupted(), Term: ui.New(os.Stdin, os.Stdout, os.Stderr)}
	os.Exit(app.finish(app.run(os.Args[1:])))
}

func (app *App) run(args []string) error {
	if len(args) == 0 {
		args = []string{"help"}
	}
	parser, err := newParser(args)
	if err != nil {
		return err
	}
	completeIfAsked(parser)
	parsed, err := parser.Parse(args)
	if err != nil {
		if format := formatIn(args); args[0] == "review" && format != "" {
			return reviewCmd{Format: format}.conclude(app, new(report.Report), usageError(err))
		}
		return usageError(err)
	}
	return parsed.Run(app)
}

// usageError points to the help of the command that was being typed.
func usageError(err error) error {
	topic := program + " help"
	if bad, ok := errors.AsType[*kong.ParseError](err); ok && bad.Context != nil && bad.Context.Selected() != nil {
		topic += " " + bad.Context.Selected().Path()
	}
	// An optional flag's enum starts with "", which is no value to offer.
	return problem.Setup("Run `"+topic+"` for usage and examples.", "%s", strings.Replace(err.Error(), `one of "",`, "one of ", 1))
}

// examples formats command lines, without the program's name, for a Help method.
func examples(lines ...string) string {
	const start = "\n  " + program + " "
	return "Examples:\n" + start + strings.Join(lines, start)
}
