package finding_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"hypervigilant/internal/change"
	"hypervigilant/internal/event"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/glob"
	"hypervigilant/internal/secret"
	"hypervigilant/internal/store"
	"hypervigilant/internal/tool"
)

const story = "one\ntwo\nthree\nfour\n"

// A fixture is a tracker, a folder on branch main that holds a.md, and a turn in it.
type fixture struct {
	*testing.T
	*finding.Tracker
	store  *store.Store
	files  fstest.MapFS
	branch string
	tools  *finding.Tools
	turns  int64
	heard  []event.Issue
}

func newFixture(t *testing.T, review string) *fixture {
	t.Helper()
	st, err := store.OpenScratch(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = st.Close() })
	x := &fixture{T: t, store: st, Tracker: finding.NewTracker(st, review, secret.New(glob.Set{}, "")), branch: "main",
		files: fstest.MapFS{"a.md": {Data: []byte(story)}}}
	x.newTurn()
	return x
}

func (x *fixture) newTurn(changes ...change.Change) {
	x.turns++
	x.tools = x.Tools(finding.ToolOptions{Turn: x.turns, Route: "project", Branch: x.branch, Root: "/root", Files: x.files, Changes: changes,
		OnReport: func(i event.Issue) { x.heard = append(x.heard, i) }})
}

func (x *fixture) tree(changes ...change.Change) finding.Tree {
	return finding.Tree{Files: x.files, Branch: x.branch, Changes: changes}
}

// write changes a file, or with "-" deletes it, and tells nobody.
func (x *fixture) write(path, text string) change.Change {
	c := change.Change{Path: path}
	if old := x.files[path]; old != nil {
		c.Old = change.NewVersion(old.Data)
	}
	if delete(x.files, path); text != "-" {
		x.files[path], c.New = &fstest.MapFile{Data: []byte(text)}, version(text)
	}
	return c
}

// follow takes changes in twice, as a save and its commit do.
func (x *fixture) follow(changes ...change.Change) {
	x.Helper()
	for range 2 {
		x.must(x.Follow(x.tree(changes...)))
	}
}

func (x *fixture) must(err error) {
	x.Helper()
	if err != nil {
		x.Fatal(err)
	}
}

func (x *fixture) call(name, input string) tool.Result {
	return x.tools.Run(x.Context(), tool.Call{Name: name, Input: json.RawMessage(input)})
}

func (x *fixture) report(path string, line int, severity, message string) tool.Result {
	return x.call(finding.ReportTool, fmt.Sprintf(`{"path":%q,"line":%d,"severity":%q,"message":%q}`, path, line, severity, message))
}

func (x *fixture) resolve(id string) tool.Result {
	return x.call(finding.ResolveTool, `{"id":"`+id+`"}`)
}

func (x *fixture) open() []finding.Located {
	x.Helper()
	open, err := x.Open(x.tree())
	x.must(err)
	return open
}

func (x *fixture) expect(want string) {
	x.Helper()
	var got []string
	for _, f := range x.open() {
		place := f.Place()
		if f.EndLine > 0 {
			place += fmt.Sprint("-", f.EndLine)
		}
		if f.Removed {
			place += " removed"
		}
		got = append(got, place+" "+f.Severity)
	}
	if strings.Join(got, ", ") != want {
		x.Fatalf("open: %q; want %q", got, want)
	}
}

func (x *fixture) brief(route string, changes ...change.Change) string {
	x.Helper()
	text, told, err := x.Brief(route, finding.Tree{Branch: x.branch, Changes: changes})
	x.must(err)
	x.must(x.store.Update(told))
	return text
}

func (x *fixture) says(got tool.Result, want string) {
	x.Helper()
	if !strings.Contains(got.Text, want) {
		x.Errorf("want %q in %+v", want, got)
	}
}

func version(text string) *change.Version { return change.NewVersion([]byte(text)) }

func added(path string) change.Change { return change.Change{Path: path, New: version(story)} }

func TestDismissalIsPassedOnOnceAndStays(t *testing.T) {
	x := newFixture(t, "")
	x.report("a.md", 2, "error", "wrong\nword")
	if touching, other := x.brief("project", added("a.md")), x.brief("project", added("b.md")); !strings.Contains(touching, `line 2: "wrong\nword"`) || other != "" {
		t.Errorf("got %q and %q", touching, other)
	}
	_, err := x.Dismiss(x.heard[0].ID, "Intended.")
	x.must(err)
	for i, c := range []struct {
		route, path string
		told        bool
	}{{"named:x", "b.md", false}, {"project", "b.md", true}, {"project", "a.md", false}, {"named:x", "a.md", true}} {
		if text := x.brief(c.route, added(c.path)); strings.Contains(text, "Intended.") != c.told {
			t.Errorf("message %d: %q", i, text)
		}
	}
	x.newTurn(x.write("a.md", "zero\n"+story))
	x.says(x.report("a.md", 3, "error", "Wrong word."), "Intended.")
	x.says(x.report("a.md", 3, "warning", "This is not the term."), "Intended.")
	x.expect("")
	_, err = x.Reopen(x.heard[0].ID)
	x.must(err)
	x.expect("a.md:3 error")
}

func TestThreadIsMaskedAndBounded(t *testing.T) {
	x := newFixture(t, "")
	x.report("a.md", 2, "error", "x")
	var f store.Finding
	for i := range 30 {
		var err error
		f, err = x.Reply(x.heard[0].ID, store.Person, fmt.Sprint(i, " ghp"+"_"+strings.Repeat("aB3", 12)))
		x.must(err)
	}
	if last := f.Thread[len(f.Thread)-1]; len(f.Thread) != 20 || !strings.HasPrefix(last.Text, "29 ") || !secret.HoldsMask(last.Text) {
		t.Errorf("got %+v", f.Thread)
	}
}

func TestBounds(t *testing.T) {
	x := newFixture(t, "pr")
	for i := range finding.MaxOpenInReview {
		x.report("a.md", 1, "note", fmt.Sprint(i))
	}
	if !x.report("a.md", 1, "note", "one more").IsError || x.report("a.md", 1, "error", "grave").IsError {
		t.Error("only an error may pass the limit")
	}
	closed := make([]store.Finding, store.MaxClosedFindings+10)
	for i := range closed {
		closed[i].ID, closed[i].State = fmt.Sprint(i), store.FindingResolved
	}
	x.must(x.store.Update(func(tx *store.Tx) error { return tx.PutFindings(closed...) }))
	if all, _ := x.store.Findings(); len(all) != finding.MaxOpenInReview+1+store.MaxClosedFindings || all[finding.MaxOpenInReview+1].ID != "10" {
		t.Errorf("%d are kept", len(all))
	}
}
