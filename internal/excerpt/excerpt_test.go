package excerpt

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	"pgregory.net/rapid"

	"hypervigilant/internal/change"
	"hypervigilant/internal/glob"
	"hypervigilant/internal/secret"
	"hypervigilant/internal/testkit/marks"
)

func edit(path, before, after string) *Excerpt {
	c := change.Change{Path: path, Old: change.NewVersion([]byte(before)), New: change.NewVersion([]byte(after))}
	return Of(c, secret.New(glob.Set{}, "").Mask)
}

func wide(x *Excerpt, known ...Passage) (string, []Passage) {
	file, known := x.Wide(func(p Passage) bool { return slices.Contains(known, p) })
	return file.Text, known
}

func TestEveryExcerptLeadsToTheNewText(t *testing.T) {
	word := rapid.SampledFrom([]string{"alpha ", "beta. ", "é", "漢", "。", "[", "-", "]", "+", "{", "}", "x"})
	line := rapid.OneOf(rapid.SampledFrom([]string{"func F() {", "\tif a {", "\t\tb()", "\t}", "}", "", "// c", "# Title", "text\r"}),
		rapid.Custom(func(t *rapid.T) string {
			return strings.Join(rapid.SliceOfN(word, 0, 6).Draw(t, "words"), strings.Repeat("filler words. ", 12))
		}))
	marked := 0
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(line, 1, 90).Draw(t, "lines")
		before := strings.Join(lines, "\n")
		for range rapid.IntRange(1, 6).Draw(t, "edits") {
			i := rapid.IntRange(0, len(lines)-1).Draw(t, "at")
			if runes := []rune(lines[i]); rapid.Bool().Draw(t, "within") {
				at := rapid.IntRange(0, len(runes)).Draw(t, "column")
				lines[i] = string(runes[:at]) + word.Draw(t, "word") + string(runes[min(at+3, len(runes)):])
			} else {
				lines = slices.Replace(lines, i, min(len(lines), i+rapid.IntRange(0, 3).Draw(t, "removed")), rapid.SliceOfN(line, 0, 2).Draw(t, "added")...)
				lines = append(lines, "")
			}
		}
		after := strings.Join(lines, "\n")
		x := edit(rapid.SampledFrom([]string{"a.go", "a.md"}).Draw(t, "path"), before, after)
		widened, _ := wide(x)
		for _, text := range []string{x.Tight().Text, widened} {
			marked += len(marks.In(text))
			if got, err := apply(before, text); err != nil || got != after && !strings.Contains(text, "only line endings") {
				t.Fatalf("%v: got %q, want %q, from\n%s", err, got, after, text)
			}
		}
	})
	if marked == 0 {
		t.Error("no long line was marked")
	}
}

func apply(text, shown string) (_ string, err error) {
	for _, m := range marks.In(shown) {
		if text, err = m.Apply(text); err != nil {
			return "", err
		}
	}
	patches, _, err := gitdiff.Parse(strings.NewReader(shown))
	if len(patches) == 0 {
		return text, err
	}
	var out strings.Builder
	err = gitdiff.Apply(&out, strings.NewReader(text), patches[0])
	return out.String(), err
}

func functions(names ...string) (text string) {
	for _, name := range names {
		text += "func " + name + "() {\n"
		for i := range 20 {
			text += fmt.Sprintf("\t%s%d()\n", strings.ToLower(name), i)
		}
		text += "}\n\n"
	}
	return text
}

func TestAFunctionIsShownOnce(t *testing.T) {
	first := functions("A", "B", "C")
	second := strings.Replace(first, "\tb10()\n", "\tb10()\n\tadded()\n", 1)
	text, known := wide(edit("a.go", first, second))
	if !strings.Contains(text, "@@ -24,22 +24,23 @@ (changed lines: 36)\n func B() {\n") || !strings.HasSuffix(text, " \tb19()\n }\n") {
		t.Errorf("the first edit:\n%s", text)
	}
	text, _ = wide(edit("a.go", second, strings.NewReplacer("\tb12()\n", "", "c10", "other").Replace(second)), known...)
	if !strings.Contains(text, "@@ func B() {\n") || strings.Contains(text, "b0()") || !strings.Contains(text, "\n func C() {\n") {
		t.Errorf("the second edit:\n%s", text)
	}
}

func TestDefinitions(t *testing.T) {
	before := functions("A", "B", "C", "D") + "func E() {\n\tvar local int\n}\n"
	after := strings.NewReplacer("a3", "x", "B()", "B(n int)", functions("D"), functions("New"), "local", "l").Replace(before)
	want := []Definition{{"A", false}, {"B", true}, {"D", true}, {"E", false}}
	if got := edit("a.go", before, after).Definitions(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestLongLines(t *testing.T) {
	filler, run := strings.Repeat("Nothing happens here. ", 20), strings.Repeat("word ", 100)
	for _, c := range []struct{ before, after, want string }{
		{filler + "It sails in April. " + filler, filler + "It sails in late May. " + filler,
			"line 1, from column 441: It sails in [-April-]{+late May+}."},
		{run + "a " + run, run + "b " + run, "line 1, from column 301: " + run[:200] + "[-a-]{+b+} " + run[:199]},
		{strings.Repeat("前の文。", 80) + "猫がいる。後。", strings.Repeat("前の文。", 80) + "犬がいる。後。", "line 1, from column 961: [-猫-]{+犬+}がいる。"},
	} {
		if got, _ := wide(edit("a.md", c.before+"\r\n", c.after+"\r\n")); got != "# a.md: "+c.want+"\n" {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
	for _, after := range []string{run, filler + "It is {+a+} mark."} {
		if got := edit("a.md", filler+"It is {+a+}.\n", after+"\n").Tight().Text; !strings.HasSuffix(got, "\n+"+after+"\n") {
			t.Errorf("not shown whole:\n%s", got)
		}
	}
}

func TestNotebook(t *testing.T) {
	notebook := func(source, output string) string {
		return `{"cells":[{"cell_type":"markdown","source":"# Title"},{"cell_type":"code","source":[` + source + `],"outputs":["` + output + `"]}]}`
	}
	got := edit("a.ipynb", notebook(`"a = 1\n","b = 2"`, "x"), notebook(`"a = 1\n","password = 'Lantern1984!'"`, "PICTURE")).Tight()
	if !strings.Contains(got.Text, " # %% [code]\n a = 1\n-b = 2\n+password = '[masked secret]'\n") || strings.Contains(got.Text, "PICTURE") || got.Complete {
		t.Errorf("got %+v", got)
	}
	if got := edit("a.ipynb", notebook(`"a"`, "x"), notebook(`"a"`, "y")).Tight().Text; got != "# a.ipynb: a notebook in which no cell's source changed\n" {
		t.Errorf("got %s", got)
	}
	if got := edit("a.ipynb", notebook(`"a"`, "x"), notebook(`"evil"],"Source":["a"`, "x")).Tight().Text; !strings.Contains(got, "+evil") {
		t.Errorf("got %s", got)
	}
	if got := edit("a.ipynb", notebook(`"a"`, "x"), "<<<<<<< broken\n").Tight().Text; !strings.Contains(got, "+<<<<<<< broken") {
		t.Errorf("got %s", got)
	}
}

func TestSaysGenerated(t *testing.T) {
	for text, want := range map[string]bool{
		"// Copyright\r\n\r\n// Code generated by x. DO NOT EDIT.\r\n": true, "\uFEFF/**\n * @generated\n */": true, "// <auto-generated>": true,
		"package a\n// Code generated by x. DO NOT EDIT.\n": false, "// Skips files that say @generated.": false, "": false,
	} {
		if SaysGenerated([]byte(text)) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}
