package outline

import (
	"slices"
	"strings"
	"testing"
)

// In each text, « and » bound the block that holds the line with HERE.
func TestAround(t *testing.T) {
	long := strings.Repeat("\tstep()\n", 120)
	for _, c := range []struct{ name, text string }{
		{"a.go", "package a\n\n«// F does.\nfunc F(\n\ta int,\n) error {\n\tif a {\n\n\t\tHERE\n\t} else {\n\t}\n\treturn nil\n}\n»\nfunc G() {}\n"},
		{"a.go", "var a = 1\n\n«// HERE\nfunc F() {\n\tg()\n}\n»var b = 2\n"},
		{"long.go", "func F() {\n" + long + "«\tfor {\n\t\tHERE\n\t}\n»\tlast()\n}\n"},
		{"a.py", "class A:\n    def f(self):\n        pass\n\n«    @cached\n    def g(self):\n        try:\n            HERE\n# odd\n        except E:\n            pass\n»\n    def h(self):\n        pass\n"},
		{"a.cs", "namespace N\r\n{\r\n  public sealed class A\r\n  {\r\n    int x;\r\n«    void F()\r\n    {\r\n      HERE;\r\n    }\r\n»  }\r\n}\r\n"},
		{"a.rs", "impl<T> A<T> {\n«    pub fn f(&self)\n    where\n        T: B,\n    {\n        HERE\n    }\n»    fn g() {}\n}\n"},
		{"a.rb", "module M\n«  def f\n    HERE\n  rescue E\n    1\n  end\n»  def g\n  end\nend\n"},
		{"a.js", "const a = 1;\n«module.exports = function (b) {\n  HERE;\n};\n»const c = 2;\n"},
		{"b.js", "var a;\n\n«/**\n * Mine.\n */\n\nres.f = function f() {\n  HERE;\n};\n»\n/**\n * Next.\n */\nvar b;\n"},
		{"a.md", "\uFEFF# A\n\ntext\n\n«## B\n\n```sh\n# no heading\n```\nHERE\n\n»### C\n"},
		{"a.rst", "A\n===\n\ntext\n\n«B\n---\n\nHERE\n»"},
		{"long.md", "# A\n" + strings.Repeat("word\n\n", 40) + "«one\nHERE\n»\nmore\n"},
	} {
		lines := slices.Collect(strings.Lines(strings.NewReplacer("«", "", "»", "").Replace(c.text)))
		b := Of(c.name, lines).Around(slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "HERE") }))
		got := strings.Join(lines[:b.From], "") + "«" + strings.Join(lines[b.From:b.To], "") + "»" + strings.Join(lines[b.To:], "")
		if got != c.text {
			t.Errorf("%s:\n%s\nwant:\n%s", c.name, got, c.text)
		}
	}
}

func TestDefines(t *testing.T) {
	for line, want := range map[string]string{
		"func (r *Repo) Close() {": "Close", "type Job struct {": "Job", "    async def fetch(self):": "fetch", "pub(crate) fn parse(": "parse",
		"export const limit = 3;": "limit", "static char *name(int a) {": "name", "  public List<T> items() {": "items", "  render(props) {": "render",
		"MAX_SIZE = 3": "MAX_SIZE", "def self.build": "build", "res.location = function location(url) {": "location", "  load: async (id) => {": "load",
		"\treturn parse(a,": "", "\tif ready(a) {": "", "parse(a);": "", "// func Old()": "", "\tx := parse(a)": "", "import type Job from 'a'": "",
	} {
		if got := Defines(line); got != want {
			t.Errorf("%q defines %q, want %q", line, got, want)
		}
	}
}

func FuzzAround(f *testing.F) {
	f.Add("class A:\n  # b\n  def f():\n\n    }\n===\n", 2)
	f.Fuzz(func(t *testing.T, text string, line int) {
		lines := slices.Collect(strings.Lines(text))
		if line < 0 || line >= len(lines) {
			return
		}
		for _, name := range []string{"a.c", "a.md"} {
			if b := Of(name, lines).Around(line); b.From < 0 || b.From > line || b.To <= line || b.To > len(lines) || b.Head >= len(lines) {
				t.Errorf("%s: %+v does not hold line %d", name, b, line)
			}
		}
	})
}
