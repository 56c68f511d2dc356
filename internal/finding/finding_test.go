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

// A desk is a book, and a turn on a folder that holds a.md.
type desk struct {
	*testing.T
	*finding.Tracker
	store *store.Store
	files fstest.MapFS
	tools tool.Box
	heard []event.Issue
}

func newDesk(t *testing.T, scope string) *desk {
	t.Helper()
	st, err := store.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = st.Close() })
	d := &desk{T: t, store: st, Tracker: finding.NewTracker(st, scope, secret.New(glob.Set{}, "")), files: fstest.MapFS{"a.md": {Data: []byte(story)}}}
	d.tools = d.Tools(finding.Turn{Route: "project", Root: "/root", Files: d.files, OnReport: func(i event.Issue) { d.heard = append(d.heard, i) }})
	return d
}

func (d *desk) must(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d *desk) call(name, input string) tool.Result {
	return d.tools.Run(d.Context(), tool.Call{Name: name, Input: json.RawMessage(input)})
}

func (d *desk) report(path string, line int, severity, message string) tool.Result {
	return d.call(finding.ReportTool, fmt.Sprintf(`{"path":%q,"line":%d,"severity":%q,"message":%q}`, path, line, severity, message))
}

func (d *desk) expect(want string) {
	d.Helper()
	open, err := d.Open()
	var got []string
	for _, f := range open {
		got = append(got, fmt.Sprintf("%s:%d %s", f.Path, f.Line, f.Severity))
	}
	if err != nil || strings.Join(got, ", ") != want {
		d.Fatalf("open: %q, %v; want %q", got, err, want)
	}
}

func (d *desk) brief(route, path string) string {
	d.Helper()
	text, told, err := d.Brief(route, []change.Change{{Path: path}})
	d.must(err)
	d.must(d.store.Update(told))
	return text
}

func version(text string) *change.Version { return change.NewVersion([]byte(text)) }

func TestSchemasAreSmall(t *testing.T) {
	if encoded, _ := json.Marshal(newDesk(t, "").tools.Specs()); len(encoded) >= 600 {
		t.Errorf("%d bytes", len(encoded))
	}
}

func TestWrongCallsGoBackToTheModel(t *testing.T) {
	d := newDesk(t, "")
	for want, got := range map[string]tool.Result{
		"does not exist":         d.report("b.md", 1, "error", "x"),
		"a line from 1 to 4":     d.report("a.md", 5, "error", "x"),
		"has no line 0":          d.report("a.md", 0, "error", "x"),
		"relative to the":        d.report("../a.md", 1, "error", "x"),
		"error, warning or note": d.report("a.md", 1, "fatal", "x"),
		"message is empty":       d.report("a.md", 1, "error", " "),
		"schema":                 d.call(finding.ReportTool, `{"line":[]}`),
		"no finding":             d.call(finding.ResolveTool, `{"id":"abcdef"}`),
	} {
		if !got.IsError || !strings.Contains(got.Text, want) {
			t.Errorf("want %q in %+v", want, got)
		}
	}
	d.expect("")
}

func TestDiffOnlyChecksAgainstTheChanges(t *testing.T) {
	d := newDesk(t, "")
	d.tools = d.Tools(finding.Turn{Changes: []change.Change{{Path: "e\u0301.md", New: version(story)}, {Path: "gone.md", Old: version(story)}}})
	d.report("gone.md", 1, "error", "x")
	d.report("é.md", 5, "error", "x")
	d.report("é.md", 4, "error", "x")
	d.expect("e\u0301.md:4 error")
}

func TestTheSameFindingIsOne(t *testing.T) {
	d := newDesk(t, "")
	d.report("a.md", 2, "warning", "Wrong  word.")
	d.report("./a.md", 2, "Error", "wrong word")
	d.call(finding.ReportTool, `{"path":"/root/a.md","line":"2","severity":"note","message":"wrong word"}`)
	d.report("a.md", 3, "note", "wrong word")
	d.expect("a.md:2 error, a.md:3 note")
	if len(d.heard) != 2 {
		t.Errorf("told of %v", d.heard)
	}
	d.call(finding.ResolveTool, `{"id":"`+d.heard[0].ID+`"}`)
	d.expect("a.md:3 note")
	d.report("a.md", 2, "warning", "wrong word")
	d.expect("a.md:2 warning, a.md:3 note")
}

func TestMessagesAreMaskedThenCut(t *testing.T) {
	d := newDesk(t, "")
	d.report("a.md", 1, "note", strings.Repeat("é", 285)+" ghp"+"_"+strings.Repeat("aB3", 12)+strings.Repeat(" more", 999))
	if m := d.heard[0].Message; len(m) > 620 || strings.Contains(m, "aB3") || !secret.HoldsMask(m) {
		t.Errorf("got %q", m)
	}
}

func TestDismissalIsPassedOnOnceAndStays(t *testing.T) {
	d := newDesk(t, "")
	d.report("a.md", 2, "error", "wrong\nword")
	if touching, other := d.brief("project", "a.md"), d.brief("project", "b.md"); !strings.Contains(touching, `line 2: "wrong\nword"`) || other != "" {
		t.Errorf("got %q and %q", touching, other)
	}
	_, err := d.Dismiss(d.heard[0].ID, "Intended.")
	d.must(err)
	for i, c := range []struct {
		route, path string
		told        bool
	}{{"named:x", "b.md", false}, {"project", "b.md", true}, {"project", "a.md", false}, {"named:x", "a.md", true}} {
		if text := d.brief(c.route, c.path); strings.Contains(text, "Intended.") != c.told {
			t.Errorf("message %d: %q", i, text)
		}
	}
	d.files["a.md"].Data = []byte("zero\n" + story)
	if got := d.report("a.md", 3, "error", "Wrong word."); !strings.Contains(got.Text, "Intended.") {
		t.Errorf("got %+v", got)
	}
	d.expect("")
}

func TestFindingsFollowTheirLines(t *testing.T) {
	d := newDesk(t, "")
	d.report("a.md", 2, "error", "x")
	path, text := "a.md", story
	for _, step := range []struct{ path, text, want string }{
		{"a.md", "zero\n" + story, "a.md:3 error"},
		{"b.md", "zero\r\none\r\ntwo\r\nthree\r\nfour\r\n", "b.md:3 error"},
		{"b.md", "zero\none\nthree\nfour\ntwo\n", "b.md:5 error"},
		{"b.md", "one\nthree\nfour\nTWO\n", "b.md:4 error"},
		{"b.md", "", "b.md:1 error"},
	} {
		c := change.Change{Path: step.path, Old: version(text), New: version(step.text)}
		if step.path != path {
			c.OldPath = path
		}
		for range 2 {
			d.must(d.Follow([]change.Change{c}))
			d.expect(step.want)
		}
		path, text = step.path, step.text
	}
	d.must(d.Follow([]change.Change{{Path: path, Old: version(text)}}))
	d.expect("")
}

func TestRelocateFindsAFileThatMovedBetweenReviews(t *testing.T) {
	d := newDesk(t, "pr")
	d.report("a.md", 2, "error", "x")
	moved := "zero\n" + story
	d.must(d.Relocate(fstest.MapFS{"b.md": {Data: []byte(moved)}}, []change.Change{{Path: "0.md", New: version("other\n")}, {Path: "b.md", New: version(moved)}}))
	d.expect("b.md:3 error")
}

func TestBounds(t *testing.T) {
	d := newDesk(t, "pr")
	for i := range finding.MaxOpenInReview {
		d.report("a.md", 1, "note", fmt.Sprint(i))
	}
	if !d.report("a.md", 1, "note", "one more").IsError || d.report("a.md", 1, "error", "grave").IsError {
		t.Error("only an error may pass the limit")
	}
	closed := make([]store.Finding, store.MaxClosedFindings+10)
	for i := range closed {
		closed[i].ID, closed[i].State = fmt.Sprint(i), store.FindingResolved
	}
	d.must(d.store.Update(func(tx *store.Tx) error { return tx.PutFindings("pr", closed...) }))
	if all, _ := d.store.Findings("pr"); len(all) != finding.MaxOpenInReview+1+store.MaxClosedFindings || all[finding.MaxOpenInReview+1].ID != "10" {
		t.Errorf("%d are kept", len(all))
	}
}

func TestLedgerSurvivesMasking(t *testing.T) {
	d := newDesk(t, "pr")
	message := "-----BEGIN PRIVATE" + " KEY----- is here"
	d.report("a.md", 1, "error", message)
	d.report("a.md", 2, "error", strings.Repeat("long_name", 5)+`"`)
	ledger, err := finding.ReadLedger(secret.New(glob.Set{}, "").Mask("", d.brief("project", "b.md")))
	if err != nil || len(ledger.Open) != 2 || ledger.Open[0].Message != message {
		t.Errorf("got %+v, %v", ledger, err)
	}
}
