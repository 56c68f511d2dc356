package finding_test

import (
	"encoding/json"
	"strings"
	"testing"

	"hypervigilant/internal/change"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/secret"
)

const (
	before = "func f() {\n\tcheck(user)\n\tsave(a)\n}\n"
	after  = "func f() {\n\tsave(a)\n\tlog(“it’s teh end”)\n\tsave(a)\n}\n"
)

func TestSchemasAreSmall(t *testing.T) {
	if encoded, _ := json.Marshal(newFixture(t, "").tools.Specs()); len(encoded) > 1150 {
		t.Errorf("%d bytes", len(encoded))
	}
}

func TestAReportIsKeptWheneverItCanBe(t *testing.T) {
	for arguments, want := range map[string]string{
		`"line":3`:                   "src/f.go:3 error",
		`"Line":"2","endLine":99`:    "src/f.go:2-5 error",
		`"line":3,"end_line":1`:      "src/f.go:3 error",
		`"line":[],"why":"x"`:        "src/f.go error",
		`"line":6`:                   "src/f.go error",
		`"line":-1`:                  "src/f.go error",
		`"quote":"nowhere"`:          "src/f.go error",
		`"quote":"nowhere","line":2`: "src/f.go:2 error",
		`"quote":"teh","line":1`:     "src/f.go:3 error",
		`"quote":"save(a)","line":4`: "src/f.go:4 error",
		`"quote":"log(\"it's teh  end\")\r\n  save(a)\n"`: "src/f.go:3-4 error",
		`"quote":"+\tlog(“it’s teh end”)\n+\tsave(a)"`:    "src/f.go:3-4 error",
		`"quote":"3: log(“it’s teh end”)"`:                "src/f.go:3 error",
		"\"quote\":\"```go\\nfunc f() {\\n```\"":          "src/f.go:1 error",
		`"quote":"-\tcheck(user)"`:                        "src/f.go:2 removed error",
		`"path":"gone.go","line":2`:                       "gone.go removed error",
		`"path":"b/src/f.go","line":1`:                    "src/f.go:1 error",
		`"path":"F.go","line":1`:                          "src/f.go:1 error",
		`"path":"/root/a.md","quote":"two"`:               "a.md:2 error",
		`"severity":"CRITICAL"`:                           "src/f.go error",
		`"severity":"nit: style"`:                         "src/f.go note",
		`"severity":"curious"`:                            "src/f.go warning",
	} {
		t.Run(arguments, func(t *testing.T) {
			x := newFixture(t, "")
			x.write("src/f.go", before)
			x.newTurn(x.write("src/f.go", after), change.Change{Path: "gone.go", Old: version(story)})
			if got := x.call(finding.ReportTool, `{"path":"src/f.go","severity":"error","message":"Wrong.",`+arguments+`}`); got.IsError {
				t.Fatal(got.Text)
			}
			x.expect(want)
		})
	}
}

func TestAFixIsWholeLinesOrNothing(t *testing.T) {
	for arguments, want := range map[string]string{
		`"line":2,"fix":"\tstore(a)\n"`:                         "\tstore(a)",
		`"quote":"save(a)","fix":"store(a)"`:                    "\tstore(a)",
		`"quote":"teh","fix":"the"`:                             "\tlog(“it’s the end”)",
		`"quote":"teh","fix":"log(“the end”)"`:                  "\tlog(“the end”)",
		`"line":2,"end_line":3,"fix":"\tone()\r\n\ttwo()"`:      "\tone()\n\ttwo()",
		`"quote":"\tsave(a)","fix":"save(a)"`:                   "save(a)",
		`"quote":"save(a)","fix":"if a {\nsave(a)\n}"`:          "",
		`"quote":"it's","fix":"it is"`:                          "",
		`"quote":"nowhere","line":2,"fix":"x"`:                  "",
		`"quote":"check(user)","fix":"x"`:                       "",
		`"line":2,"fix":"\tsave(a)"`:                            "",
		`"line":2,"fix":"key = [masked secret]"`:                "",
		`"line":2,"fix":"` + strings.Repeat("long ", 500) + `"`: "",
		`"fix":"x"`: "",
	} {
		x := newFixture(t, "")
		x.write("f.go", before)
		x.newTurn(x.write("f.go", after))
		got := x.call(finding.ReportTool, `{"path":"f.go","severity":"error","message":"Wrong.",`+arguments+`}`)
		if fix := x.open()[0].Fix; fix != want {
			t.Errorf("%.60s: got %q, want %q; %s", arguments, fix, want, got.Text)
		}
	}
}

func TestAFixLastsAsLongAsItsLines(t *testing.T) {
	x := newFixture(t, "")
	x.says(x.call(finding.ReportTool, `{"path":"a.md","quote":"two\nthree","fix":"2\n3","severity":"note","message":"x"}`), `"a.md" lines 2-3: "two"`)
	for _, step := range []struct{ text, fix string }{
		{"zero\r\none\r\ntwo\r\nthree\r\n", "2\n3"}, {"one\ntwo\n  three\n", ""}, {"one\ntwo\n2.5\nthree\n", ""}, {story, "2\n3"},
	} {
		x.follow(x.write("a.md", step.text))
		if l := x.open()[0]; l.Fix != step.fix || l.Changed != (step.fix == "") {
			t.Errorf("%q: got %+v", step.text, l)
		}
	}
}

func TestALineIsThatOfTheMessage(t *testing.T) {
	x := newFixture(t, "")
	x.newTurn(added("a.md"))
	x.write("a.md", "typed\nsince\n"+story)
	x.says(x.report("a.md", 2, "error", "x"), `line 4: "two"`)
	x.expect("a.md:4 error")
}

func TestRefusalsLastUntilTheReportIsSentAgain(t *testing.T) {
	x := newFixture(t, "")
	x.says(x.report("b.md", 1, "error", "The lock is never released."), "does not exist")
	x.says(x.report("../a.md", 1, "error", "It leaks."), "relative to its root")
	x.says(x.report("a.md", 1, "error", " "), "message is empty")
	x.says(x.resolve("abcdef"), "no finding")
	x.expect("")
	for i, message := range []string{"Something else.", "The lock isn't released.", "It leaks"} {
		if x.report("a.md", i+1, "error", message); len(x.tools.Refused()) != 2-i {
			t.Errorf("after %q: %q", message, x.tools.Refused())
		}
	}
}

func TestDiffOnlyChecksAgainstTheChanges(t *testing.T) {
	x := newFixture(t, "")
	x.tools = x.Tools(finding.ToolOptions{Changes: []change.Change{x.write("e\u0301.md", story)}})
	x.says(x.report("a.md", 1, "error", "x"), "not among the files")
	x.report("é.md", 4, "error", "x")
	x.expect("e\u0301.md:4 error")
}

func TestTheSameFindingIsOne(t *testing.T) {
	x := newFixture(t, "")
	x.report("a.md", 9, "warning", "Wrong word.")
	x.report("a.md", 2, "warning", "Wrong  word.")
	x.report("a.md", 9, "warning", "Wrong word.")
	x.report("./a.md", 2, "Error", "wrong word")
	x.report("a.md", 3, "note", "wrong word")
	x.expect("a.md:2 error, a.md:3 note")
	if len(x.heard) != 2 {
		t.Errorf("told of %v", x.heard)
	}
	x.resolve(strings.ToUpper(x.heard[0].ID))
	x.expect("a.md:3 note")
	x.report("a.md", 2, "warning", "wrong word")
	x.expect("a.md:2 warning, a.md:3 note")
}

func TestFolding(t *testing.T) {
	x := newFixture(t, "")
	x.report("a.md", 2, "warning", "The word is wrong.")
	x.report("a.md", 2, "warning", "A full stop is missing.")
	x.report("a.md", 0, "note", "Too short.")
	x.expect("a.md note, a.md:2 warning, a.md:2 warning")

	x.newTurn()
	x.says(x.report("a.md", 2, "note", "It lacks a full stop."), x.heard[1].ID)
	x.says(x.report("a.md", 2, "warning", "Not the right term."), "different: true")
	x.expect("a.md note, a.md:2 warning, a.md:2 warning")
	if l, _ := x.Get(x.heard[0].ID, x.tree()); len(l.Thread) != 1 || l.Thread[0].Text != "Not the right term." || len(x.tools.Reported()) != 2 {
		t.Errorf("got %+v, and %v reported", l, x.tools.Reported())
	}

	x.call(finding.ReportTool, `{"path":"a.md","line":2,"severity":"note","message":"Lower case.","different":"true"}`)
	x.report("a.md", 2, "error", "It is false.")
	x.report("a.md", 0, "note", "Far too short.")
	x.newTurn(x.write("a.md", "one\nTWO\nthree\nfour\n"))
	x.report("a.md", 2, "note", "Shouting.")
	if n := len(x.open()); n != 7 {
		t.Errorf("%d are open", n)
	}
}

func TestResolutionsCanBeTakenBack(t *testing.T) {
	x := newFixture(t, "")
	x.report("a.md", 1, "error", "x")
	x.report("a.md", 2, "error", "y")
	x.resolve(x.heard[0].ID)
	x.newTurn()
	x.resolve(x.heard[0].ID)
	x.resolve(x.heard[1].ID)
	if got := x.tools.Resolved(); len(got) != 1 || got[0] != x.heard[1].ID {
		t.Errorf("resolved %q", got)
	}
	x.must(x.tools.TakeBack())
	x.expect("a.md:2 error")
}

func TestMessagesAreMaskedThenCut(t *testing.T) {
	x := newFixture(t, "")
	token := "ghp" + "_" + strings.Repeat("aB3", 12)
	x.write("a.md", token+"\n")
	got := x.report("a.md", 1, "note", strings.Repeat("é", 285)+" "+token+strings.Repeat(" more", 999))
	if f := x.heard[0]; len(f.Message) > 620 || strings.Contains(f.Message+f.Quote+got.Text, "aB3") || !secret.HoldsMask(f.Message) {
		t.Errorf("got %+v", f)
	}
}

// FuzzReport checks that no call crashes, and that what is kept lies inside its file.
func FuzzReport(f *testing.F) {
	f.Add(after, "teh", "the", 3, 0)
	f.Add("", "-check(user)\n+x", "```\n```", 9, 2)
	f.Fuzz(func(t *testing.T, text, quote, fix string, line, end int) {
		x := newFixture(t, "")
		x.write("f.go", before)
		x.newTurn(x.write("f.go", text+"\n"))
		input, _ := json.Marshal(map[string]any{"path": "f.go", "message": "x", "quote": quote, "fix": fix, "line": line, "end_line": end})
		x.call(finding.ReportTool, string(input))
		if open := x.open(); len(open) != 1 || open[0].Line < 0 || open[0].LastLine() > strings.Count(text, "\n")+1 && change.UTF16Order([]byte(text)) == nil {
			t.Errorf("got %+v", open)
		}
	})
}
