package guard

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"hypervigilant/internal/change"
	"hypervigilant/internal/diff"
)

var nextPage = regexp.MustCompile(`\[More follows: call again with offset=(\d+)\.\]$|\n\[This line goes on: call again with offset=(\d+) and column=(\d+)\.\]$`)

// pages follows a tool's directions to its last page.
func (a agent) pages(name string, input args) (pages []string) {
	for {
		text := a.does(name, input)
		if !utf8.ValidString(text) {
			a.Fatal("a page splits a character")
		}
		next := nextPage.FindStringSubmatch(text)
		if next == nil {
			return append(pages, text)
		}
		pages = append(pages, strings.TrimSuffix(text, next[0]))
		input["offset"], _ = strconv.Atoi(next[1] + next[2])
		if delete(input, "column"); next[3] != "" {
			input["column"], _ = strconv.Atoi(next[3])
		}
	}
}

func TestPagesOfAFileAddUpToItAndCountAsSeen(t *testing.T) {
	text := strings.Repeat("short line\n", 5000) + "x" + strings.Repeat("é€", 30_000) + "\nend"
	p := newProject(t, files{"a.md": text})
	a := p.agent()
	a.gets("2\tshort line\n[More follows: call again with offset=3.]", "Read", args{"file_path": "a.md", "offset": 2, "limit": 1})
	a.gets("5002\tend", "Read", args{"file_path": "a.md", "offset": 5002})
	a.isRefused("only 5002 lines", "Read", args{"file_path": "a.md", "offset": 5003})
	a.isRefused("have not read all", "Write", write("a.md", "new"))
	var whole strings.Builder
	for _, page := range a.pages("Read", file("a.md")) {
		whole.WriteString(regexp.MustCompile(`(?m)^\d+\t`).ReplaceAllString(page, ""))
	}
	if whole.String() != text {
		t.Fatalf("the pages hold %d bytes, want %d", whole.Len(), len(text))
	}
	a.does("Write", write("a.md", "new"))
}

func TestPagesOfDiffAddUpToTheBatch(t *testing.T) {
	var changes []change.Change
	var want strings.Builder
	for i := range 40 {
		text := strings.Repeat("line\n", i*40) + strings.Repeat("long", i%7/6*20_000)
		changes = append(changes, change.Change{Path: fmt.Sprintf("docs/%d.md", i), New: change.NewVersion([]byte(text))})
		want.WriteString(diff.Patch(changes[i], nil).Text)
	}
	a := newProject(t, nil).agentWith(ToolOptions{Changes: changes})
	if got := strings.Join(a.pages("Diff", args{"path": "docs"}), ""); got != want.String() {
		t.Fatalf("the pages hold %d bytes, want %d", len(got), want.Len())
	}
	a.gets(diff.Patch(changes[1], nil).Text, "Diff", args{"path": "docs/1.md"})
	a.isRefused("not among", "Diff", args{"path": "doc"})
}

func TestPagesOfListsAndSearchesHoldEachResultOnce(t *testing.T) {
	content := files{}
	for i := range 300 {
		content[fmt.Sprintf("d%d/%s%03d.md", i/200, strings.Repeat("n", 200), i)] = "hit\nmiss\nhit\n"
	}
	a := newProject(t, content).agent()
	for name, test := range map[string]struct {
		input args
		rows  int
	}{"LS": {args{"path": "d0"}, 200}, "Glob": {args{"pattern": "**/*.md"}, 300}, "Grep": {args{"pattern": "hit"}, 600}} {
		pages := a.pages(name, test.input)
		rows, distinct := strings.Fields(strings.Join(pages, "")), map[string]bool{}
		for _, row := range rows {
			distinct[row] = true
		}
		if len(pages) < 2 || len(rows) != test.rows || len(distinct) != test.rows {
			t.Errorf("%s: %d rows, %d distinct, on %d pages; want %d", name, len(rows), len(distinct), len(pages), test.rows)
		}
	}
}

func TestGrep(t *testing.T) {
	p := newProject(t, files{
		"a.md": "Café\r\nsecond\r\n", "src/b.go": "café\n", "src/deep/c.md": utf16Text("café\n", false), "latin.txt": "caf\xE9\n",
		"binary": "caf\x00", "long.txt": strings.Repeat("x", 5000) + "needle" + strings.Repeat("y", 5000),
	})
	a := p.agent()
	a.gets("src/b.go:1:café\nsrc/deep/c.md:1:café\n", "Grep", args{"pattern": "café"})
	a.gets("a.md:1:Café\nsrc/deep/c.md:1:café\n", "Grep", args{"pattern": "CAFÉ$", "ignore_case": true, "glob": "*.md"})
	a.gets("latin.txt:1:caf\\xE9\n", "Grep", args{"pattern": `caf\\xE9`})
	a.gets("src/b.go\nsrc/deep/c.md\n", "Grep", args{"pattern": "caf", "path": "src", "files_only": true})
	a.gets("a.md:2:second\n", "Grep", args{"pattern": "d$", "path": "a.md"})
	a.gets("long.txt:1:[from column 4851] "+strings.Repeat("x", 150)+"needle"+strings.Repeat("y", 144)+"…\n", "Grep", args{"pattern": "needle"})
	a.gets("src/b.go\n", "Glob", args{"pattern": "*.go", "path": "src"})
	a.gets("src/b.go\n", "Glob", args{"pattern": p.path("src/*.go")})
	a.isRefused("missing closing )", "Grep", args{"pattern": "f("})
	a.isRefused("span lines", "Grep", args{"pattern": `a\nb`})
	a.isRefused("does not exist", "Grep", args{"pattern": "x", "path": "nowhere"})
	a.isRefused("binary", "Read", file("binary"))
	a.isRefused("is a folder", "Read", file("src"))

	p.check(os.Truncate(p.path("long.txt"), maxFile+1))
	a.isRefused("over 8 MiB", "Read", file("long.txt"))
	a.gets("No line matches.\n[Not searched, because unreadable or over 8 MiB: 1 file.]", "Grep", args{"pattern": "needle"})
}

func TestTheQuickTestRulesOutNoMatch(t *testing.T) {
	letters := []string{"a", "B", "k", "K", "\u212a", "s", "ſ", "é", "É", "_", " ", "ab"}
	syntax := append([]string{"|", "(", ")", "(?i)", "?", "*", "+", "{2}", "[ab]", "[^a]", `\w`, `\pL`, ".", "^", "$", `\b`}, letters...)
	rapid.Check(t, func(t *rapid.T) {
		pattern := strings.Join(rapid.SliceOfN(rapid.SampledFrom(syntax), 1, 5).Draw(t, "pattern"), "")
		m, err := newMatcher(pattern, rapid.Bool().Draw(t, "ignore case"))
		if err != nil {
			t.Skip()
		}
		for _, parts := range rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom(letters), 0, 12), 30, 30).Draw(t, "lines") {
			if line := strings.Join(parts, ""); m.MatchString(line) != (m.find(line) >= 0) {
				t.Fatalf("%v rules out %q", m, line)
			}
		}
	})
}

func TestViewImage(t *testing.T) {
	var picture bytes.Buffer
	p := newProject(t, files{"fake.gif": "GIF89a " + token, "big.png": ""})
	p.check(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))))
	p.save("a.png", picture.String())
	p.check(os.Truncate(p.path("big.png"), maxImage+1))
	p.agent().isRefused("carry on without", "ViewImage", args{"path": "a.png"})

	p.cfg.Tools.AutoAllow = []string{"ViewImage"}
	a := p.agent()
	if got := a.call("ViewImage", args{"path": "a.png"}).Image; got == nil || got.MIME != "image/png" || !bytes.Equal(got.Data, picture.Bytes()) {
		t.Fatalf("got %+v", got)
	}
	a.isRefused("is not a PNG", "ViewImage", args{"path": "fake.gif"})
	a.isRefused("over 15 MiB", "ViewImage", args{"path": "big.png"})
}

func TestBadArgumentsAreNamed(t *testing.T) {
	a := newProject(t, files{"a.md": "x"}).agent()
	a.isRefused(`and no "-i"`, "Grep", args{"pattern": "x", "-i": true})
	a.isRefused("needs the argument new_string", "Edit", args{"file_path": "a.md", "old_string": "x"})
	a.isRefused("needs the argument content", "Write", args{"file_path": "b.md", "content": nil})
	a.isRefused("offset must be of type integer", "Read", args{"file_path": "a.md", "offset": "two"})
	a.isRefused("negative", "Read", args{"file_path": "a.md", "limit": -1})
}

func TestSchemasStaySmall(t *testing.T) {
	const envelope, budget = len(`{"type":"function","function":,"strict":false},`), 3300
	p := newProject(t, nil)
	p.cfg.Tools.AutoAllow = []string{"ViewImage"}
	specs := p.agent().turn.Specs()
	encoded, err := json.Marshal(specs)
	p.check(err)
	size := len(encoded) + len(specs)*envelope
	if t.Logf("%d tools take %d bytes", len(specs), size); size > budget {
		t.Fatalf("that is over %d", budget)
	}
}
