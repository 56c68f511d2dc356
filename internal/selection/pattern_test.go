package selection

import (
	"flag"
	"path"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"hypervigilant/internal/git"
	"hypervigilant/internal/testkit/gittest"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may give another
	m.Run()
}

func joined(parts ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), 1, 3), func(s []string) string { return path.Join(s...) })
}

var (
	patterns = rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"", "", "/"}).Draw(t, "start") +
			joined("a", "b", "*", "**", "***", "?", "a*", "*.md", "[ab]", "[!a]", "[]a]", "[[:digit:]]", "[[:punct:]]*", "{a,b}", `\#a`, `\[a]`, "a**d", "[a").Draw(t, "pattern") +
			rapid.SampledFrom([]string{"", "", "/"}).Draw(t, "end")
	})
	names = rapid.SliceOfN(joined("a", "b", "ab", "a.md", "1", "{a,b}", "#a", "[a]", "]", "a "), 40, 40)
)

// askGit runs a command that takes paths on its input, and returns the fields of its output.
func askGit(t *testing.T, dir string, paths []string, args ...string) []string {
	cmd := git.Command(t.Context(), dir, append(args, "--stdin", "-z")...)
	cmd.Stdin = strings.NewReader(strings.Join(paths, "\x00") + "\x00")
	out, err := git.Output(cmd)
	if !git.IsNo(err) {
		must(t, err)
	}
	return git.Split(out)
}

// agreeWithGit writes random lines into two rule files of that name, and compares the paths that we and git close.
func agreeWithGit(t *testing.T, file string, line *rapid.Generator[string], closedByGit func(dir string, paths []string) []string) {
	r := gittest.New(t)
	a := accessTo(t, selectAll(r.Dir, "state"))
	rapid.Check(t, func(rt *rapid.T) {
		text := rapid.Map(rapid.SliceOfN(line, 0, 4), func(lines []string) string { return strings.Join(lines, "\n") })
		writeFiles(t, r.Dir, map[string]string{file: text.Draw(rt, "outer"), "a/" + file: text.Draw(rt, "inner")})
		paths := slices.DeleteFunc(names.Draw(rt, "paths"), func(name string) bool { return name == "a" }) // git sees that it is a folder
		paths = append(paths, "b")
		closed := closedByGit(r.Dir, paths)
		reasons, err := a.Check(t.Context(), paths)
		must(t, err)
		for i, name := range paths {
			if (reasons[i] != Open) != slices.Contains(closed, name) {
				rt.Fatalf("%q is %q, and git disagrees", name, reasons[i])
			}
		}
	})
}

func TestIgnoreRulesAgreeWithGit(t *testing.T) {
	line := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"", "", "!", "#"}).Draw(t, "sign") + patterns.Draw(t, "pattern") +
			rapid.SampledFrom([]string{"", "", " ", `\ `}).Draw(t, "space")
	})
	agreeWithGit(t, ignoreName, line, func(dir string, paths []string) []string { return askGit(t, dir, paths, "check-ignore") })
}

func TestAttributesAgreeWithGit(t *testing.T) {
	line := rapid.Custom(func(t *rapid.T) string {
		return patterns.Draw(t, "pattern") + rapid.SampledFrom([]string{" filter=git-crypt", "\ttext filter=git-crypt", " -filter", " filter=lfs", " text"}).Draw(t, "attributes")
	})
	agreeWithGit(t, attributesName, line, func(dir string, paths []string) (closed []string) {
		for answer := range slices.Chunk(askGit(t, dir, paths, "check-attr", "filter"), 3) {
			if answer[2] == "git-crypt" {
				closed = append(closed, answer[0])
			}
		}
		return closed
	})
}

func FuzzRuleFiles(f *testing.F) {
	f.Add("*.log\n!/a/**\n[attr]x filter=crypt x\n\"a b\" x\n[[:alpha:]\\", "a/b.log")
	f.Fuzz(func(t *testing.T, text, name string) {
		l := layer{ignore: parseIgnore(text, ""), attributes: parseAttributes(text, "", false)}
		ignored, filter := l.matchesIgnore(name, false), l.filterOf(name)
		if ignored && len(l.ignore) == 0 || filter != "" && !strings.Contains(text, "filter="+filter) {
			t.Errorf("ignored %v, filter %q", ignored, filter)
		}
		parseRaw([]byte(text))
	})
}
