package diff_test

import (
	"strings"
	"testing"

	"hypervigilant/internal/diff"
)

func TestWords(t *testing.T) {
	for _, want := range []string{
		"",
		"It|'|s| |max_size2|  \t|=|=|\n|\n",
		"cafe\u0301| |Größe|.",
		"四|月|に|Go|を",
		"a|\xff|\xff|b",
	} {
		if got := strings.Join(diff.Words(strings.ReplaceAll(want, "|", "")), "|"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
