package diff_test

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	"pgregory.net/rapid"

	"hypervigilant/internal/change"
	"hypervigilant/internal/diff"
	"hypervigilant/internal/glob"
	"hypervigilant/internal/secret"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may pick another
	m.Run()
}

func version(text string) *change.Version { return change.NewVersion([]byte(text)) }

func edited(before, after string) change.Change {
	return change.Change{Path: "a.md", Old: version(before), New: version(after)}
}

// texts repeats lines often, and holds ones that look like a patch's own.
func texts() *rapid.Generator[string] {
	line := rapid.OneOf(
		rapid.SampledFrom([]string{"\n", "a\n", "b\r\n", "}\n", "-- x\n", "++ y\n", "@@ -1 +1 @@\n", "\\ No newline\n", "# a.md: note\n", "é \n"}),
		rapid.Map(rapid.IntRange(0, 40), func(n int) string { return fmt.Sprintln("line", n) }))
	return rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"", "", "\uFEFF"}).Draw(t, "mark") + strings.Join(rapid.SliceOfN(line, 0, 300).Draw(t, "lines"), "") +
			rapid.SampledFrom([]string{"", "", "end", "\r"}).Draw(t, "tail")
	})
}

func apply(t *rapid.T, before, patch string) string {
	files, _, err := gitdiff.Parse(strings.NewReader(patch))
	if err != nil {
		t.Fatalf("%v in %q", err, patch)
	}
	if len(files) == 0 {
		return before
	}
	var out bytes.Buffer
	if err := gitdiff.Apply(&out, strings.NewReader(before), files[0]); err != nil {
		t.Fatalf("%v in %q", err, patch)
	}
	return out.String()
}

func sameLines(a, b string) bool {
	return strings.ReplaceAll(a, "\r\n", "\n") == strings.ReplaceAll(b, "\r\n", "\n")
}

func TestPatchRebuildsTheText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, after := texts().Draw(t, "before"), texts().Draw(t, "after")
		if got := apply(t, before, diff.Patch(edited(before, after), nil).Text); got != after && !sameLines(before, after) {
			t.Fatalf("got %q", got)
		}
	})
}

func TestSplitStepsAddUp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := edited(texts().Draw(t, "before"), texts().Draw(t, "after"))
		at := c.Old
		for step := range diff.Split(c, rapid.IntRange(1, 300).Draw(t, "size"), nil) {
			if !change.Same(step.Old, at) {
				t.Fatalf("a step starts from %q, not %q", step.Old.Text, at.Text)
			}
			at = step.New
		}
		if !change.Same(at, c.New) {
			t.Fatalf("ends at %q", at.Text)
		}
	})
}

func TestSplitKeepsSizeAndLineNumbers(t *testing.T) {
	text, next := numbered("line", 1000), 1
	for step := range diff.Split(change.Change{Path: "a.md", New: version(text)}, 2000, nil) {
		file := diff.Patch(step, nil)
		if len(file.Text) > 2200 || !strings.HasPrefix(text, string(step.New.Text)) || file.Removed > 0 {
			t.Fatalf("step at line %d:\n%s", next, file.Text)
		}
		next += file.Added
	}
	if next != 1001 {
		t.Errorf("%d lines were shown", next-1)
	}
}

func TestSplitDoesNotUnmaskAKey(t *testing.T) {
	mask := secret.New(glob.Set{}, "").Mask
	key := "-----BEGIN PRIVATE" + " KEY-----\n" + strings.Repeat(strings.Repeat("aB3d", 16)+"\n", 30)
	for step := range diff.Split(change.Change{Path: "a.md", Old: version(key)}, 100, mask) {
		if text := diff.Patch(step, mask).Text; strings.Contains(text, "aB3d") {
			t.Fatal(text)
		}
	}
}

func TestGitAppliesPatches(t *testing.T) {
	names := []string{"plain.md", "two words.md", " edge ", "tab\there", "line\nbreak", `quo"te`, `back\slash`, "café 日本.md", "esc\x1b[31m",
		"-dash", "a/b/dev/null", "x b/y", "\xff.md", "bidi\u202e"}
	for seed := range 8 {
		dir, random := t.TempDir(), rand.New(rand.NewPCG(uint64(seed), 0))
		var changes []change.Change
		patch := diff.Patch(change.Change{Path: "note\nfirst.png", New: version("\x00")}, nil).Text
		for i, name := range names {
			before, after := texts().Example(seed*100+i), texts().Example(seed*100+i+50)
			if sameLines(before, after) {
				after += "more\n"
			}
			c := change.Change{Path: name, Old: version(before), New: version(after)}
			switch (seed + i) % 8 {
			case 0:
				c.Old = nil
			case 1:
				c.New = nil
			case 2:
				c.OldPath = "old " + names[random.IntN(len(names))] + fmt.Sprint(i)
			case 3:
				c.OldPath, c.New = "old/"+name, version(before)
			case 4:
				c.Old, c.New = nil, version("")
			case 5:
				c.Old, c.New = version(""), nil
			case 6:
				c.New = version(before)
				c.New.Mode = 0o100755
			}
			if c.Old != nil {
				write(t, filepath.Join(dir, c.From()), c.Old.Text)
			}
			changes = append(changes, c)
			patch += diff.Patch(c, nil).Text + diff.Patch(edited("a\n", "a\r\n"), nil).Text
		}
		git := exec.CommandContext(t.Context(), "git", "apply", "-")
		git.Dir, git.Stdin = dir, strings.NewReader(patch)
		git.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CEILING_DIRECTORIES="+filepath.Dir(dir))
		if out, err := git.CombinedOutput(); err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, out)
		}
		for _, c := range changes {
			checkApplied(t, dir, c)
		}
	}
}

func checkApplied(t *testing.T, dir string, c change.Change) {
	t.Helper()
	if _, err := os.Stat(filepath.Join(dir, c.From())); (c.New == nil || c.OldPath != "") && err == nil {
		t.Errorf("%q is still there", c.From())
	}
	if c.New == nil {
		return
	}
	if got, err := os.ReadFile(filepath.Join(dir, c.Path)); err != nil || !bytes.Equal(got, c.New.Text) {
		t.Fatalf("%q: %v, %q", c.Path, err, got)
	}
	if info, _ := os.Stat(filepath.Join(dir, c.Path)); (info.Mode()&0o100 != 0) != (c.New.Mode != 0) {
		t.Errorf("%q has mode %v", c.Path, info.Mode())
	}
}

func write(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, data, 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestNotes(t *testing.T) {
	const head = "diff --git a/a.md b/a.md\n--- a/a.md\n+++ b/a.md\n@@ -1,1 +1,1 @@\n"
	mask := func(_, text string) string { return strings.NewReplacer("K1", "*", "K2", "*").Replace(text) }
	for _, c := range []struct {
		change change.Change
		want   string
	}{
		{change.Change{Path: "x\n# y.png", New: version("\x00ab")}, "# \"x\\n# y.png\": binary file, add, 3 bytes\n"},
		{edited("a\nb\n", "a\r\nb\r\n"), "# a.md: only line endings changed, to CRLF\n"},
		{edited("K1\n", "K2\n"), "# a.md: only a masked secret changed\n"},
		{edited("a\n", "\xff\xfea\x00\n\x00"), "# a.md: only the encoding changed\n"},
		{edited("\xff\xfea\x00\n\x00", "\xfe\xff\x00K\x001\x00\n"), "# a.md: UTF-16, shown as UTF-8\n" + head + "-a\n+*\n"},
		{edited("a\n", "caf\xe9\n"), "# a.md: not UTF-8, so other bytes are shown as \\xNN\n" + head + "-a\n+caf\\xE9\n"},
		{change.Change{Path: "日本.md", OldPath: "é.md", Old: version("K1"), New: version("K1")},
			"diff --git a/é.md b/日本.md\nrename from é.md\nrename to 日本.md\n"},
	} {
		if got := diff.Patch(c.change, mask).Text; got != c.want {
			t.Errorf("got %q\nwant %q", got, c.want)
		}
	}
}

func numbered(word string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintln(&text, word, i)
	}
	return text.String()
}

func TestScatteredEditsStaySmall(t *testing.T) {
	before := numbered("line", 10_000)
	file := diff.Patch(edited(before, strings.ReplaceAll(before, "0\n", "0!\n")), nil)
	if file.Added != 1000 || file.Removed != 1000 {
		t.Errorf("+%d -%d", file.Added, file.Removed)
	}
}

func BenchmarkPatchOfOneMiB(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	coins := func() string {
		var text strings.Builder
		for text.Len() < 1<<20 {
			fmt.Fprintln(&text, random.IntN(2))
		}
		return text.String()
	}
	blanks := func(mark string) string { return strings.Repeat(strings.Repeat("\n", 10_000)+mark, 104) }
	for name, c := range map[string]change.Change{
		"unrelated": edited(numbered("one", 100_000), numbered("two", 100_000)),
		"two lines": edited(coins(), coins()),
		"blanks":    edited(blanks("x\n"), blanks("y\n")),
		"short gaps": edited(strings.ReplaceAll(numbered("#", 9000), "\n", "\n"+strings.Repeat("a\n", 55)),
			strings.ReplaceAll(numbered("#", 9000), "\n", "\n"+strings.Repeat("b\n", 55))),
		"one line": edited(strings.Repeat("a", 1<<20), strings.Repeat("a", 1<<20)+"b"),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				diff.Patch(c, nil)
			}
		})
	}
}
