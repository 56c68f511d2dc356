package cmd

import "github.com/alecthomas/kong"

type helpCmd struct {
	Command []string `arg:"" optional:"" help:"The command to explain."`
}

func (helpCmd) Help() string { return examples("help watch", "help prompts test") }

func (c helpCmd) Run(parsed *kong.Context) error {
	if _, err := parsed.Parse(append(c.Command, "--help")); err != nil {
		return usageError(err)
	}
	return nil
}
