package cmd

import (
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
)

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	for _, command := range kong.Must(&grammar{}).Model.Leaves(true) {
		if !strings.Contains(command.Detail, "Examples:") {
			t.Errorf("%s has no example", command.Path())
		}
		for line := range strings.Lines(command.Detail) {
			example, ok := strings.CutPrefix(line, "  "+program+" ")
			if !ok {
				continue
			}
			if end := strings.IndexAny(example, ">|#"); end >= 0 {
				example = example[:end]
			}
			parser, err := newParser(shellWords(example))
			if err == nil {
				_, err = parser.Parse(shellWords(example))
			}
			if err != nil {
				t.Errorf("%s: %v", strings.TrimSpace(line), err)
			}
		}
	}
}

func TestEveryCommandIsBuiltWholeWhenNamed(t *testing.T) {
	for _, whole := range kong.Must(&grammar{}).Model.Children {
		for _, name := range append([]string{whole.Name}, whole.Aliases...) {
			parser, err := newParser([]string{name})
			if err != nil {
				t.Fatal(err)
			}
			if !slices.ContainsFunc(parser.Model.Children, func(built *kong.Node) bool { return built.Target.Type() == whole.Target.Type() }) {
				t.Errorf("%s is not built when it is named", name)
			}
		}
	}
}

func shellWords(line string) []string {
	quoted := false
	return strings.FieldsFunc(strings.TrimSpace(line), func(r rune) bool {
		quoted = quoted != (r == '"' || r == '\'')
		return r == ' ' && !quoted
	})
}
