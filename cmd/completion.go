package cmd

import (
	"os"

	"github.com/alecthomas/kong"
	"github.com/posener/complete"
	"github.com/willabides/kongplete"
)

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (completionCmd) Help() string {
	return examples(
		"completion bash > ~/.local/share/bash-completion/completions/hypervigilant",
		"completion zsh > ~/.zfunc/_hypervigilant",
		"completion fish > ~/.config/fish/completions/hypervigilant.fish")
}

// Each script asks the program itself, so it stays right after an upgrade, and
// falls back on file names. The one for zsh works both sourced and on fpath.
var completionScripts = map[string]string{
	"bash": "complete -o default -C hypervigilant hypervigilant\n",
	"zsh": `#compdef hypervigilant
_hypervigilant() {
  local -a found
  found=(${(f)"$(COMP_LINE="${words[1,CURRENT]}" hypervigilant)"})
  compadd -a found || _files
}
if [[ $funcstack[1] == _hypervigilant ]]; then _hypervigilant; else compdef _hypervigilant hypervigilant; fi
`,
	"fish": `function __complete_hypervigilant
    set -lx COMP_LINE (commandline -cp)
    hypervigilant
end
complete -c hypervigilant -a '(__complete_hypervigilant)'
complete -c hypervigilant -n __fish_use_subcommand -f
`,
}

func (c completionCmd) Run(app *App) error {
	_, err := app.Term.Write([]byte(completionScripts[c.Shell]))
	return err
}

func isCompleting() bool { return os.Getenv("COMP_LINE") != "" }

// completeIfAsked answers a shell's completion request, and then exits.
func completeIfAsked(parser *kong.Kong) {
	if isCompleting() {
		kongplete.Complete(parser, kongplete.WithPredictors(map[string]complete.Predictor{
			"dir":  complete.PredictDirs("*"),
			"file": complete.PredictFiles("*"),
		}))
	}
}
