package finding_test

import (
	"strings"
	"testing"

	"hypervigilant/internal/change"
	"hypervigilant/internal/finding"
)

func TestFindingsFollowTheirLines(t *testing.T) {
	x := newFixture(t, "")
	x.report("a.md", 2, "error", "x")
	for _, step := range []struct{ text, want string }{
		{"zero\n" + story, "a.md:3 error"},
		{"zero\r\none\r\ntwo\r\nthree\r\nfour\r\n", "a.md:3 error"},
		{"zero\none\nthree\nfour\ntwo\n", "a.md:5 error"},
		{"one\nthree\nfour\nTWO\n", "a.md:4 error"},
		{"one\nthree\nfour\n", "a.md:3 error"},
		{"TWO\none\nthree\nfour\n", "a.md:1 error"},
		{"", "a.md:1 error"},
	} {
		x.follow(x.write("a.md", step.text))
		x.expect(step.want)
	}
}

func TestTextIsFollowedToAnotherFileInTwoSaves(t *testing.T) {
	const line = "a line that is long enough to know\n"
	x := newFixture(t, "")
	x.write("a.md", story+line)
	x.report("a.md", 5, "error", "x")
	x.follow(x.write("copy.md", line))
	x.expect("a.md:5 error")
	x.follow(x.write("a.md", story))
	x.follow(x.write("b.md", "first\n"+line))
	x.expect("b.md:2 error")
}

func TestACommonLineIsNotTakenForAnother(t *testing.T) {
	block := func(name string) string {
		return "func " + name + "() {\n" + name + "1()\nif err != nil {\nreturn nil\n}\n" + name + "2()\n" + name + "3()\n"
	}
	x := newFixture(t, "")
	x.branch = "topic"
	x.newTurn(x.write("a.go", block("old")+block("new")))
	x.report("a.go", 11, "error", "The error is lost.")
	x.write("a.go", strings.Repeat("//\n", 7)+block("old")+block("new"))
	x.expect("a.go:18 error")
	x.branch = "main"
	x.write("a.go", block("old"))
	x.expect("")
	x.follow(x.write("b.go", block("other")))
	x.expect("")
}

func TestADeletionClosesUntilTheFileIsBack(t *testing.T) {
	x := newFixture(t, "")
	x.report("a.md", 2, "error", "Wrong word.")
	deletion := x.write("a.md", "-")
	x.follow(deletion)
	if text := x.brief("project", deletion); !strings.Contains(text, "file was deleted") || !strings.Contains(text, "Wrong word.") {
		t.Errorf("got %q", text)
	}
	x.follow(x.write("a.md", "something else\n"))
	x.expect("")
	x.write("a.md", story)
	x.expect("a.md:2 error")
}

func TestABranchThatNeverHadTheTextCannotResolveIt(t *testing.T) {
	x := newFixture(t, "")
	x.branch = "topic"
	x.newTurn(x.write("a.md", story+"five\n"))
	x.report("a.md", 5, "error", "x")
	x.call(finding.ReportTool, `{"path":"a.md","severity":"note","message":"whole"}`)

	x.branch = "main"
	x.write("a.md", story)
	edit := x.write("a.md", "zero\n"+story)
	x.follow(edit)
	x.expect("")
	if text := x.brief("project", edit); text != "" {
		t.Errorf("got %q", text)
	}
	x.newTurn(edit)
	x.says(x.resolve(x.heard[0].ID), "never had")

	x.write("a.md", "zero\n"+story+"five\n")
	x.expect("a.md note, a.md:6 error")
}

func TestRemovedLinesAreHiddenWhereTheyStand(t *testing.T) {
	x := newFixture(t, "")
	x.branch = "topic"
	x.newTurn(x.write("a.md", "one\nthree\nfour\n"), change.Change{Path: "gone.md", Old: version(story)})
	x.call(finding.ReportTool, `{"path":"a.md","quote":"two","severity":"error","message":"Needed."}`)
	x.report("gone.md", 1, "note", "Needed too.")
	x.follow(x.write("a.md", "zero\none\nthree\nfour\n"))
	x.expect("a.md:3 removed error, gone.md removed note")

	x.branch = "main"
	x.write("a.md", story)
	x.write("gone.md", story)
	x.expect("")
	x.follow(x.write("a.md", "one\nthree\nfour\nfive\n"), x.write("gone.md", "-"))
	x.expect("a.md:2 removed error, gone.md removed note")
}

func TestAFixInTheWorktreeWaitsForItsMerge(t *testing.T) {
	x := newFixture(t, "")
	x.report("a.md", 2, "error", "x")
	x.resolve(x.heard[0].ID)
	fix := change.Change{Path: "a.md", Old: version(story), New: version("one\ncheck\ntwo\nthree\nfour\n")}
	x.must(x.AwaitMerge(x.turns, x.tree(fix), x.tree()))
	x.write("a.md", story+"five\n")
	x.expect("a.md:2 error")
	x.write("a.md", "one\ncheck\ntwo\nthree\nfour\nfive\n")
	x.expect("")
	x.must(x.CloseMerged(x.tree()))
	x.write("a.md", story)
	x.expect("")
}
