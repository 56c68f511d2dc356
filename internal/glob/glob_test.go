package glob

import (
	"path"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"pgregory.net/rapid"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct{ glob, yes, no string }{
		{"**/*.md", "a.md .a.md .x/y/a.md .md", "a.mdx a.md/b a.MD"},
		{"*.md", "a.md", "x/a.md"},
		{"./docs/**", "docs/a docs/x/a", "x/docs/a docs2/a"},
		{"docs/", "docs/a docs/x/a", "docs.md"},
		{"docs", "docs docs/x/a", "docs.md x/docs"},
		{".", "a x/a", ""},
		{"**/node_modules/**", "node_modules/a x/node_modules/y/a", "my_node_modules/a"},
		{"{src,lib/{a,b}}/**/*.{ts,tsx}", "src/a.ts lib/b/x/a.tsx", "lib/c/a.ts src/a.js"},
		{"a[!x]b", "a-b", "axb a/b"},
		{"[{,]x", "{x ,x", "x"},
		{`app/\[id\]/*`, "app/[id]/a", "app/i/a"},
		{"app/(shop)/*", "app/(shop)/a", "app/shop/a"},
		{"caf\u00e9/*", "cafe\u0301/a", "cafe/a"},
		{"**/cafe\u0301.md", "caf\u00e9.md", "cafe.md"},
		{"**/*.md", "caf\xe9.md", "caf\xe9"},
	} {
		set := MustCompile(c.glob)
		for want, names := range map[bool]string{true: c.yes, false: c.no} {
			for name := range strings.FieldsSeq(names) {
				if set.Match(name) != want {
					t.Errorf("%q on %q: want %v", c.glob, name, want)
				}
			}
		}
	}
	if (Set{}).Match("a") || (Set{}).MayMatchUnder("") || (Set{}).MatchesAllUnder("") {
		t.Error("the zero Set matches")
	}
}

func TestFolders(t *testing.T) {
	for _, c := range []struct {
		glob, dir string
		may, all  bool
	}{
		{"**/node_modules/**", "a/node_modules", true, true},
		{"**/node_modules/**", "a", true, false},
		{"dist/**/*", "dist", true, true},
		{"dist/*", "dist", true, false},
		{"dist/*", "dist/a", false, false},
		{"{a,b}/c/**", "b", true, false},
		{"{a,b}/c/**", "b/d", false, false},
		{"*.md", ".", true, false},
		{"*.md", "x.md", false, false},
		{"**", "", true, true},
	} {
		set := MustCompile(c.glob)
		if may, all := set.MayMatchUnder(c.dir), set.MatchesAllUnder(c.dir); may != c.may || all != c.all {
			t.Errorf("%q under %q: may %v, all %v", c.glob, c.dir, may, all)
		}
	}
}

func TestRefusals(t *testing.T) {
	for source, want := range map[string]string{
		"!x": "negation", "@(a|b)": "extglob", "!(a)": "extglob", "x/+(a)": "extglob", "(a|b).md": "group",
		"{1..3}": "range", "{a,{1..3}}": "range", "[[:alpha:]]": "POSIX", "[a": "unclosed", "{a,b": "unclosed", `a\`: "unclosed",
		" ": "empty", "/docs/**": "absolute", "C:/docs": "absolute", "../x": "..", `docs\*.md`: "backslash",
		"**.md": "**/*.md", "a[/]b": "inside",
		strings.Repeat("{a,b}", 40): "alternatives", strings.Repeat("a/", 70): "deep", strings.Repeat("a", 5000): "longer",
	} {
		if _, err := Compile([]string{source}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", source, err, want)
		}
	}
}

func joined(parts ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), 1, 4), func(s []string) string { return path.Join(s...) })
}

var paths = joined("a", "b", "ab", ".a", "a.md", "b.md")

func TestAgreesWithDoublestar(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source := joined("a", "b", "*", "**", "?", "a*", "*.md", "[ab]").Draw(t, "glob")
		// doublestar does not let a name that ends a * also stand for the folder in "*/**".
		if !strings.ContainsAny(source, wildcards) || strings.HasSuffix(source, "*/**") {
			source += "/*"
		}
		set := MustCompile(source)
		for _, name := range rapid.SliceOfN(paths, 30, 30).Draw(t, "paths") {
			if want := doublestar.MatchUnvalidated(source, name); set.Match(name) != want {
				t.Fatalf("%q on %q: want %v", source, name, want)
			}
		}
	})
}

func TestFolderAnswersHoldForEveryPathBelow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		set := MustCompile(joined("a", "b", "*", "**", "?", "*.md", "{a,b/*}").Draw(t, "glob"))
		for _, name := range rapid.SliceOfN(paths, 30, 30).Draw(t, "paths") {
			for dir := name; dir != "."; {
				dir = path.Dir(dir)
				if matched := set.Match(name); matched && !set.MayMatchUnder(dir) || !matched && set.MatchesAllUnder(dir) {
					t.Fatalf("%q under %q: matched %v", name, dir, matched)
				}
			}
		}
	})
}

func TestAnyTextCompilesOrIsRefused(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source := rapid.StringOfN(rapid.RuneFrom([]rune(`a*?[]{},\/!^.(|`)), 0, 10, -1).Draw(t, "glob")
		set, err := Compile([]string{source})
		if err == nil && set.Match("a/a") && !set.MayMatchUnder("a") {
			t.Fatal("matches below a folder that it rules out")
		}
	})
}

func BenchmarkDefaultSelection(b *testing.B) {
	include := MustCompile("**/*.md", "**/*.txt")
	exclude := MustCompile("**/node_modules/**", "**/.git/**", ".hypervigilant/**", "**/.hypervigilant/**")
	for b.Loop() {
		if name := "projects/area-12/folder-345/note-67890.md"; !include.Match(name) || exclude.Match(name) {
			b.Fatal("not selected")
		}
	}
}
