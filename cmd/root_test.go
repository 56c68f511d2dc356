package cmd

import (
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
			if _, err := kong.Must(&grammar{}).Parse(shellWords(example)); err != nil {
				t.Errorf("%s: %v", strings.TrimSpace(line), err)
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
