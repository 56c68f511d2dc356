package diff_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"hypervigilant/internal/diff"
)

func TestRevert(t *testing.T) {
	const overlap = "overlap"
	for _, c := range []struct{ name, before, after, current, want string }{
		{"untouched", "a\r\nb", "A\r\nb", "A\r\nb", "a\r\nb"},
		{"the next line edited", "a\nb\n", "A\nb\n", "A\nB\n", "a\nB\n"},
		{"a line added above", "a\n", "A\n", "new\nA\n", "new\na\n"},
		{"reversed by hand", "a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n", "a\nb\nC\n"},
		{"UTF-16", "\xff\xfea\x00\n\x00b\x00", "\xff\xfeA\x00\n\x00b\x00", "\xff\xfeA\x00\n\x00B\x00", "\xff\xfea\x00\n\x00B\x00"},
		{"the same line edited", "a\n", "A\n", "A!\n", overlap},
		{"typed where lines were removed", "a\nb\nc\n", "a\nc\n", "a\nx\nc\n", overlap},
		{"typed between added lines", "a\n", "a\nb\nc\n", "a\nb\nx\nc\n", overlap},
		{"added after what had no ending", "a", "A\n", "A\nb\n", overlap},
	} {
		got, err := diff.Revert([]byte(c.before), []byte(c.after), []byte(c.current))
		if errors.Is(err, diff.ErrOverlap) {
			got = []byte(overlap)
		}
		if string(got) != c.want {
			t.Errorf("%s: got %q, %v", c.name, got, err)
		}
	}
}

func TestRevertKeepsEditsToOtherLines(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var before, after, current, want string
		for i, who := range rapid.SliceOf(rapid.SampledFrom([]string{"nobody", "agent", "person"})).Draw(t, "editors") {
			line := fmt.Sprintln("line", i)
			edit := strings.Repeat(fmt.Sprintln(who, i), rapid.IntRange(1, 3).Draw(t, "lines"))
			byAgent, byPerson, byBoth := line, line, line
			switch who {
			case "agent":
				byAgent, byBoth = edit, edit
			case "person":
				byPerson, byBoth = edit, edit
			}
			before, after, current, want = before+line, after+byAgent, current+byBoth, want+byPerson
		}
		if got, err := diff.Revert([]byte(before), []byte(after), []byte(current)); err != nil || string(got) != want {
			t.Fatalf("got %q, %v\nwant %q", got, err, want)
		}
	})
}
