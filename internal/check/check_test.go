package check

import (
	"flag"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"hypervigilant/internal/glob"
	"hypervigilant/internal/secret"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may give another
	m.Run()
}

func shown(pieces ...string) string {
	var printed capture
	for _, piece := range pieces {
		_, _ = printed.Write([]byte(piece))
	}
	return ends(secret.New(glob.Set{}, "").Mask("", printed.text()), printed.total)
}

func TestOutputIsBoundedAndKeepsItsEnds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := []string{"first\n"}
		for range rapid.IntRange(0, 4).Draw(t, "pieces") {
			unit := rapid.SampledFrom([]string{"é", "word ", "a line\n", "\xff", "50%\r"}).Draw(t, "unit")
			pieces = append(pieces, strings.Repeat(unit, rapid.IntRange(0, 40_000).Draw(t, "times")))
		}
		got := shown(append(pieces, "\nlast\n")...)
		if len(got) > shownHead+shownTail+100 || !utf8.ValidString(got) || !strings.HasPrefix(got, "first\n") || !strings.HasSuffix(got, "\nlast") {
			t.Fatalf("%d bytes: %q", len(got), got)
		}
	})
}

func TestOutputIsPlainBeforeItIsMasked(t *testing.T) {
	for printed, want := range map[string]string{
		"one\r\ntwo\n": "one\ntwo",
		"\x1b[1mpassword\x1b[0m: \x1b[32mLantern1984!\x1b[0m": "password: " + secret.Placeholder,
		"\x1b]8;;file:///a\x1b\\a.go\x1b]8;;\x1b\\:3":         "a.go:3",
	} {
		if got := shown(printed); got != want {
			t.Errorf("%q is shown as %q, want %q", printed, got, want)
		}
	}
}

func TestLinesAboutClosedFilesAreWithheld(t *testing.T) {
	closed := &closedFiles{root: "/p", names: map[string]bool{"my notes/a b.md": true, "x.log": true},
		contents: map[string]string{"x.log": "}\r\n  the plan is to sell in May, unless the price falls first\r\n"}}
	for line, isClosed := range map[string]bool{
		"./my notes/a b.md:3: teh": true,
		"/p/my notes/a b.md":       true,
		`File "/p/x.log", line 3`:  true,
		"see x.log.":               true,
		" 2 | the plan is to sell in May, unless the price f…": true,
		"src/x.log:3: open":         false,
		"/other/x.log":              false,
		"}":                         false,
		"the plan is to test first": false,
	} {
		if got := closed.withhold(line, line); (got == withheld) != isClosed {
			t.Errorf("%q became %q", line, got)
		}
	}
}

func FuzzOutput(f *testing.F) {
	f.Add("a.go:3: \x1b[31mpassword: Lantern1984!\r\n/p/x.log\x00")
	f.Fuzz(func(t *testing.T, printed string) {
		c := capture{head: []byte(printed), total: int64(len(printed))}
		closed := &closedFiles{root: "/p", names: map[string]bool{"x.log": true}}
		masked := secret.New(glob.Set{}, "").Mask("", c.text())
		if got := ends(closed.withhold(c.text(), masked), c.total); len(got) > shownHead+shownTail+100 || strings.Contains(got, "\r") {
			t.Errorf("shown as %q", got)
		}
	})
}
