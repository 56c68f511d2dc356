package cmd

import (
	"fmt"
	"io"
	"strings"

	"github.com/alecthomas/kong"
)

type manCmd struct{}

const manClosing = `.SH EXIT STATUS
.IP 0
Done.
.IP 1
Failed, or delivered only in part.
.IP 2
Wrong usage or configuration.
.IP 3
Findings at or above \-\-fail\-on.
.IP 130
Interrupted.
.SH ENVIRONMENT
.IP LETTA_API_KEY
The key to Letta Cloud. A .env file in the project root or the current folder comes first.
.IP NO_COLOR
Turns colour off.
.IP HYPERVIGILANT_SKIP
Set to 1, keeps a commit from being delivered.
.SH FILES
.IP hypervigilant.toml
The configuration, in the project root.
.IP \&.hypervigilant/
The state folder, unless state_dir names another. In a git checkout it is .git/hypervigilant-state/.
.IP ~/.local/state/hypervigilant/
Personal settings, what is trusted, and the state of projects on network drives.
`

// Run writes the manual page from the grammar, so that it cannot differ from help.
func (manCmd) Run(app *App, parsed *kong.Context) error {
	page := app.Term
	fmt.Fprintf(page, ".TH HYPERVIGILANT 1 \"\" \"%s\" \"User Commands\"\n", roff(currentVersion()))
	fmt.Fprintf(page, ".SH NAME\n%s \\- a reviewer with a memory for a folder\n", program)
	fmt.Fprintf(page, ".SH SYNOPSIS\n.B %s\n.I command\n[flags]\n.SH DESCRIPTION\n%s\n.SH OPTIONS\n", program, roff(parsed.Model.Help))
	manFlags(page, parsed.Model.Flags)
	fmt.Fprintln(page, ".SH COMMANDS")
	for _, command := range parsed.Model.Leaves(true) {
		manCommand(page, command)
	}
	_, err := io.WriteString(page, manClosing)
	return err
}

func manCommand(page io.Writer, command *kong.Node) {
	fmt.Fprintf(page, ".SS %s\n%s\n", roff(command.Summary()), roff(command.Help))
	for _, arg := range command.Positional {
		fmt.Fprintf(page, ".TP\n.B %s\n%s\n", roff(arg.Summary()), roff(arg.Help))
	}
	for node := command; node.Parent != nil; node = node.Parent {
		manFlags(page, node.Flags)
	}
	if command.Detail != "" {
		fmt.Fprintf(page, ".PP\n.nf\n%s\n.fi\n", roff(command.Detail))
	}
}

func manFlags(page io.Writer, flags []*kong.Flag) {
	for _, flag := range flags {
		if !flag.Hidden {
			fmt.Fprintf(page, ".TP\n.B %s\n%s\n", roff(flag.String()), roff(flag.Help))
		}
	}
}

// roff keeps text from being read as requests, and its ASCII from being typeset.
func roff(text string) string {
	return `\&` + strings.NewReplacer(`\`, `\e`, "-", `\-`, `"`, `\(dq`, "'", `\(aq`, "`", `\(ga`, "~", `\(ti`, "\n", "\n\\&").Replace(text)
}
