package cmd

import (
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// newParser knows the flags and subcommands of only those commands that args name. Building all of them
// would take a third of a short command's time.
func newParser(args []string) (*kong.Kong, error) {
	needsAll := isCompleting() || args[0] == "man"
	fields := slices.Collect(reflect.TypeFor[grammar]().Fields())
	for i, field := range fields {
		if _, isCommand := field.Tag.Lookup("cmd"); isCommand && !needsAll && !slices.Contains(args, strings.ToLower(field.Name)) {
			fields[i].Type = reflect.TypeFor[struct{}]()
		}
	}
	return kong.New(reflect.New(reflect.StructOf(fields)).Interface(),
		kong.Name(program),
		kong.Description("Gives a folder a reviewer with a memory: sends saves, commits and ranges to a persistent Letta agent."),
		kong.HelpOptions{Compact: true, NoExpandSubcommands: true, FlagsLast: true, WrapUpperBound: 110})
}
