package report

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"hypervigilant/internal/change"
	"hypervigilant/internal/event"
)

var (
	forge    = goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	tag      = regexp.MustCompile(`</?([^\s>]*)`)
	codeSpan = regexp.MustCompile(`(?s)<code.*?</code>`)
	ourTags  = regexp.MustCompile(`^(h3|p|strong|code|pre|blockquote|ul|li|br)$`)
)

func rendered(t interface{ Fatal(...any) }, markdown string) string {
	var page strings.Builder
	if err := forge.Convert([]byte(markdown), &page); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func TestOutsideTextIsNoMarkup(t *testing.T) {
	pieces := []string{"`", "``", "```", "~~~", "\\", " ", "    ", "\t", "\n", "\n\n", "\r", "\u00a0", "<img src=x>", "<!--", "<", ">", "![a](b)", "[a]: b", "[a]",
		"@team", "&#64;", "#12", "https://a.example", "www.a.example", "**", "_", "# ", "- ", "1. ", "---", "===", "|", "|-|", "/merge", "::", "word"}
	outside := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 12), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		text := outside.Draw(t, "text")
		r := Report{Outcome: Findings, Summary: text, Skipped: []change.Skip{{Path: text, Reason: "last"}},
			Findings: []Finding{{Issue: event.Issue{ID: "a1", Path: text, Line: 1, Severity: "error", Message: text, Fix: text}}}}
		markdown := r.StepSummary()
		page := rendered(t, markdown)
		for _, found := range tag.FindAllStringSubmatch(page, -1) {
			if !ourTags.MatchString(found[1]) {
				t.Fatalf("%q in\n%s", found[0], page)
			}
		}
		outsideCode := codeSpan.ReplaceAllString(page, "")
		if regexp.MustCompile(`@|://|www\.|#\d`).MatchString(outsideCode) || strings.Count(outsideCode, "<strong>") != 2 {
			t.Fatalf("the text is not inert in\n%s", page)
		}
		if regexp.MustCompile(`(?m)^\s*(/|::)`).MatchString(markdown) {
			t.Fatalf("a line is a command in\n%s", markdown)
		}
	})
}

func TestProseStaysReadable(t *testing.T) {
	const want = "<p>Call <code>a&lt;b&gt;(*x)</code> if i &lt; n &amp;&amp; snake_case; ask <code>@ann.</code></p>\n"
	if got := rendered(t, prose("Call `a<b>(*x)` if i < n && snake_case; ask @ann.")); got != want {
		t.Errorf("got %q", got)
	}
}

func TestACommentKeepsTheGravestFindings(t *testing.T) {
	r := Report{Outcome: Findings}
	for i := range 200 {
		r.Findings = append(r.Findings, Finding{Issue: event.Issue{Path: fmt.Sprint(i), Severity: "note", Message: strings.Repeat("x", 600)}})
	}
	r.Findings[199].Severity = "error"
	if got := r.markdown(commentBytes); len(got) > 65536 || !strings.Contains(got, "**error** at `199`") || !strings.Contains(got, "does not fit") {
		t.Errorf("%d bytes, starting %.200q", len(got), got)
	}
}
