package inbox

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"hypervigilant/internal/display"
)

func textOf(spans []span, changedOnly bool) (text string) {
	for _, s := range spans {
		if s.Changed || !changedOnly {
			text += s.Text
		}
	}
	return text
}

func TestADiffShowsEachLineUnderItsNumberAndLeadsToTheNewText(t *testing.T) {
	lines := rapid.SliceOfN(rapid.SampledFrom([]string{"", "a", "b c", "if x // é", `"s" 1`, "日本語"}), 0, 30)
	rapid.Check(t, func(t *rapid.T) {
		before, after := lines.Draw(t, "before"), lines.Draw(t, "after")
		var rebuilt []string
		used := 0
		for _, r := range compare("a.go", before, after, wholeListing).Rows {
			text := textOf(r.Spans, false)
			if r.Old > 0 && before[r.Old-1] != text || r.New > 0 && after[r.New-1] != text {
				t.Fatalf("wrong row %+v", r)
			}
			if r.Old > 0 {
				rebuilt, used = append(rebuilt, before[used:r.Old-1]...), r.Old
			}
			if r.New > 0 {
				rebuilt = append(rebuilt, text)
			}
		}
		if rebuilt = append(rebuilt, before[used:]...); !slices.Equal(rebuilt, after) {
			t.Fatalf("it leads to %q", rebuilt)
		}
	})
}

func TestChangedWordsAreMarked(t *testing.T) {
	for _, c := range [][4]string{
		{"It sails in April.", "It sails in May.", "April", "May"},
		{"if n <= len(a) {", "if n < len(a) {", "=", ""},
		{"船は四月に出る", "船は五月に出る", "四", "五"},
		{"Nothing alike here", "Quite other words", "", ""},
	} {
		rows := compare("a.md", c[:1], c[1:2], shortListing).Rows
		if gone, come := textOf(rows[0].Spans, true), textOf(rows[1].Spans, true); gone != c[2] || come != c[3] {
			t.Errorf("%q: marked %q and %q", c, gone, come)
		}
	}
}

func TestMarkdownKeepsWhatItDisarms(t *testing.T) {
	holds(t, string(markdown("**Bold** [words](http://example.com/a) ![alt](b.png) <b>\u202e\n\n<script>\nx\n</script>")),
		"<strong>Bold</strong>", "words", "(http://example.com/a)", "(image: b.png)", "&lt;b&gt;", `\u202e`, "&lt;/script&gt;")
}

func TestTables(t *testing.T) {
	for _, text := range []string{"Limits:\n| a | b |\n|---|:-:|\n| *1* | x\\|y |\n", "a|b\r\n-|-\r\n*1*|x\\|y"} {
		holds(t, strings.ReplaceAll(string(markdown(text)), " ", ""), "<table><tr><th>a</th><th>b</th></tr><tr><td><em>1</em></td><td>x|y</td></tr></table>")
	}
	holds(t, string(markdown("Limits:\n| a |\n|---|")), "<p>Limits:", "<th>")
	holds(t, string(markdown("a | b\nc - d")), "!<table>")
}

// FuzzText checks that any text gives only harmless tags, and that a line's spans are that line.
func FuzzText(f *testing.F) {
	for _, seed := range []string{"<img src=x onerror=alert(1)>", "[a](javascript:alert(1)) ![b](//example.com/c) <http://example.com>",
		"```\"><script>\n<b>\n```", "|a|\n|:-|\n|<i>|", "- [x] `<u>` \xff", "[![a](b)](c)\n\n[d]: e \"f\"\n\n[d]"} {
		f.Add(seed)
	}
	harmless := regexp.MustCompile(`</?(p|h\d|em|strong|code|pre|ul|ol|li|blockquote|hr|br|span|table|tr|th|td)( (class|start)="[^"<]*")*>`)
	f.Fuzz(func(t *testing.T, text string) {
		if rest := harmless.ReplaceAllString(string(markdown(text)+prose(text)), ""); strings.Contains(rest, "<") {
			t.Errorf("a tag in %s", rest)
		}
		line, _, _ := strings.Cut(display.Clip(text, 1000), "\n")
		if got := textOf(spans(line, slashSyntax(), nil), false); got != display.EscapeText(line) {
			t.Errorf("%q became %q", line, got)
		}
	})
}
