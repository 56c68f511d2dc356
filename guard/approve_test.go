package guard

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"hypervigilant/internal/config"
	"hypervigilant/internal/tool"
)

// answering puts a project under ask, and returns the questions that it asks.
func (p *project) answering(answers ...tool.Answer) *[]string {
	var questions []string
	p.check(SetPolicy(p.store, ""))
	p.asker = person(func(question, patch string) tool.Answer {
		if questions = append(questions, question+"\n"+patch); len(questions) > len(answers) {
			p.Fatalf("asked once too often: %s", question)
		}
		return answers[len(questions)-1]
	})
	return &questions
}

func (a agent) isOffered(want string) {
	a.Helper()
	var names []string
	for _, spec := range a.turn.Specs() {
		names = append(names, spec.Name)
	}
	if got := strings.Join(slices.Concat(names, a.turn.Builtins()), " "); got != want {
		a.Fatalf("offered %s, want %s", got, want)
	}
}

var yes, no, all = tool.Answer{Yes: true}, tool.Answer{}, tool.Answer{Yes: true, All: true}

func TestReadOnlyTurnsOfferAndRunNoWrite(t *testing.T) {
	p := newProject(t, files{"a.md": "x"})
	p.agent().isOffered("Read LS Glob Grep Diff Edit Write")
	turns := []agent{p.agentWith(ToolOptions{ReadOnly: true}), p.agentWith(ToolOptions{Files: fstest.MapFS{}})}
	for _, policy := range []Policy{Review, Ask} {
		p.check(SetPolicy(p.store, policy))
		turns = append(turns, p.agent())
	}
	p.check(SetPolicy(p.store, Yolo))
	for _, a := range turns {
		a.isOffered("Read LS Glob Grep Diff")
		a.isRefused("read-only", "Edit", edit("a.md", "x", "y"))
		expectRefusal(t, a.turn.Run(t.Context(), a.newCall("Write", write("b.md", "y"))), "read-only")
	}
	p.cfg.Connection.Backend, p.cfg.Tools.AutoAllow = config.BackendRemote, []string{"ViewImage", "TaskList"}
	remote := p.agent()
	remote.isOffered("Diff TaskList")
	remote.isRefused("carry on without", "Read", file("a.md"))
	if remote.turn.Files() != nil || remote.turn.Policy() != Review {
		t.Fatal("a diff-only remote has access to files")
	}
	p.expectJournal(0)
}

func TestNoTerminalIsSaidOnce(t *testing.T) {
	p := newProject(t, nil)
	p.check(SetPolicy(p.store, Ask))
	g := p.guard()
	for range 2 {
		_, err := g.Tools(ToolOptions{})
		p.check(err)
	}
	if len(p.events) != 1 || !strings.Contains(p.events[0].Text, "no terminal") {
		t.Fatalf("said %+v", p.events)
	}
}

func TestTheFourAnswers(t *testing.T) {
	p := newProject(t, files{"a.md": "1\n"})
	p.cfg.Tools.Ask = []string{"TaskList"}
	questions := p.answering(no, tool.Answer{Reason: "keep it"}, yes, all, no, no)
	a := p.agent()
	a.isRefused("declined", "Edit", edit("a.md", "1", "2"))
	a.isRefused("keep it", "Edit", edit("a.md", "1", "2"))
	for _, step := range []string{"12", "23", "34"} {
		a.does("Edit", edit("a.md", step[:1], step[1:]))
	}
	a.does("Write", write("b.md", "x"))
	a.isRefused("declined", "TaskList", args{"hidden": "x"})
	p.agent().isRefused("declined", "Edit", edit("a.md", "4", "5"))
	p.expect("a.md", "4\n")
	if q := *questions; !strings.HasSuffix(q[0], "-1\n+2\n") || q[4] != "Let the agent use TaskList?\n" {
		t.Fatalf("asked %q", q)
	}
	if got := a.turn.Written(); !slices.Equal(got, []string{"a.md", "b.md"}) {
		t.Fatalf("wrote %v", got)
	}
}

func TestTheExecutorRefusesWhatWasNotApproved(t *testing.T) {
	p := newProject(t, files{"a.md": "x\n"})
	p.cfg.Tools.Ask = []string{"ViewImage"}
	p.answering(yes, yes)
	a := p.agent()
	expectRefusal(t, a.turn.Run(t.Context(), a.newCall("Edit", edit("a.md", "x", "y"))), "not approved")
	expectRefusal(t, a.turn.Run(t.Context(), a.newCall("ViewImage", args{"path": "a.png"})), "not approved")

	shown, swapped := a.newCall("Edit", edit("a.md", "x", "y")), a.newCall("Edit", edit("a.md", "x", "z"))
	swapped.ID = shown.ID
	p.check(a.turn.Approve(t.Context(), shown))
	expectRefusal(t, a.turn.Run(t.Context(), swapped), "not approved")

	twice := a.newCall("Edit", edit("a.md", "x", "x!"))
	p.check(a.turn.Approve(t.Context(), twice))
	a.turn.Run(t.Context(), twice)
	expectRefusal(t, a.turn.Run(t.Context(), twice), "not approved")
	p.expect("a.md", "x!\n")
}

func TestAnApprovalCoversTheDiffThatWasShown(t *testing.T) {
	everywhere := args{"file_path": "a.md", "old_string": "teh", "new_string": "the", "replace_all": true}
	for _, test := range []struct {
		tool        string
		input       args
		saved, want string
	}{
		{"Edit", everywhere, "new\nteh\nlast\n", "new\nthe\nlast\n"},
		{"Edit", everywhere, "teh\nteh\n", "teh\nteh\n"},
		{"Edit", everywhere, "Mr. teh\n", "Mr. teh\n"},
		{"Write", write("a.md", "the\n"), "teh\nmore\n", "teh\nmore\n"},
	} {
		p := newProject(t, files{"a.md": "teh\n"})
		p.check(SetPolicy(p.store, Ask))
		p.asker = person(func(string, string) tool.Answer {
			p.save("a.md", test.saved)
			return yes
		})
		a := p.agent()
		a.does("Read", file("a.md"))
		if result := a.call(test.tool, test.input); result.IsError != (test.saved == test.want) {
			t.Errorf("after %q: %+v", test.saved, result)
		}
		p.expect("a.md", test.want)
	}
}

func TestPolicyAndHoldAreReadAtEachCall(t *testing.T) {
	p := newProject(t, files{"a.md": "x"})
	p.answering()
	hold := ""
	a := p.agentWith(ToolOptions{Hold: func() string { return hold }})
	for why, meanwhile := range map[string]func(){
		"read-only":    func() { p.check(SetPolicy(p.store, Review)) },
		"not approved": func() { p.check(SetPolicy(p.store, Ask)) },
		"rebase":       func() { hold = "a rebase is under way" },
	} {
		hold = ""
		p.check(SetPolicy(p.store, Yolo))
		call := a.newCall("Edit", edit("a.md", "x", "y"))
		p.check(a.turn.Approve(t.Context(), call))
		meanwhile()
		expectRefusal(t, a.turn.Run(t.Context(), call), why)
	}
	p.expect("a.md", "x")
}

func TestYoloApprovesNoOtherTool(t *testing.T) {
	p := newProject(t, nil)
	p.cfg.Tools = config.Tools{AutoAllow: []string{"TaskList"}, Ask: []string{"TaskCreate"}}
	a := p.agent()
	p.check(a.turn.Approve(t.Context(), a.newCall("TaskList", nil)))
	a.isRefused("no terminal", "TaskCreate", nil)
	a.isRefused("cannot be approved", "send_email", nil)
}
