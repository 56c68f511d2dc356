package cmd

import (
	"fmt"
	"runtime/debug"

	"github.com/alecthomas/kong"
)

// version is set by a release build, with -ldflags "-X hypervigilant/cmd.version=1.2.3".
var version string

func currentVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

type versionCmd struct{}

func (versionCmd) Help() string { return examples("version") }

func (versionCmd) Run(parsed *kong.Context) error {
	_, err := fmt.Fprintln(parsed.Stdout, program, currentVersion())
	return err
}

// versionFlag answers before the rest of the command line is checked.
type versionFlag bool

func (versionFlag) BeforeReset(parsed *kong.Context) error {
	if err := (versionCmd{}).Run(parsed); err != nil {
		return err
	}
	parsed.Exit(exitDone)
	return nil
}
