package guard

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"hypervigilant/internal/change"
	"hypervigilant/internal/secret"
	"hypervigilant/internal/tool"
)

const (
	maskedLine = "password: " + secret.Placeholder
	dbSettings = "user: app\r\npassword: plum-77\r\nport: 1\r\n"
)

func TestAWriteMayAddAValueUnderAKey(t *testing.T) {
	p := newProject(t, files{"a.yaml": "user: app\n"})
	a := p.agent()
	a.does("Edit", edit("a.yaml", "app", "app\npassword: plum-77"))
	a.does("Write", write("b.py", "login(password='pear-88')\n"))
	a.isRefused("looks like a secret", "Write", write("c.yaml", "password: "+token))
	p.expect("a.yaml", "user: app\npassword: plum-77\n")
	if logged := p.events[0].Text; !strings.Contains(logged, "+"+maskedLine) {
		t.Errorf("the log has %q", logged)
	}
}

func TestRemovingAValueNeedsAPerson(t *testing.T) {
	p := newProject(t, files{"a.yaml": dbSettings})
	removal := edit("a.yaml", maskedLine, "password: pear-88")
	a := p.agent()
	a.does("Read", file("a.yaml"))
	a.isRefused("no terminal", "Edit", removal)
	a.isRefused("no terminal", "Write", write("a.yaml", "user: app\n"))

	var prompts []string
	answer := tool.Answer{}
	p.asker = person(func(_, patch string) tool.Answer {
		prompts = append(prompts, patch)
		return answer
	})
	a = p.agent()
	expectRefusal(t, a.turn.Run(t.Context(), a.newCall("Edit", removal)), "not approved")
	a.isRefused("declined", "Edit", removal)
	p.expect("a.yaml", dbSettings)

	p.check(SetPolicy(p.store, Ask))
	answer.All = true
	a = p.agent()
	a.does("Edit", edit("a.yaml", "port: 1", "port: 2"))
	a.does("Edit", removal)
	p.expect("a.yaml", "user: app\r\npassword: pear-88\r\nport: 2\r\n")
	if len(prompts) != 3 || strings.Contains(prompts[1], "plum") || !strings.Contains(prompts[2], "-password: plum-77\r\n+password: pear-88") {
		t.Errorf("the person saw %q", prompts)
	}
}

func TestAnApprovalIsForTheValueThatWasShown(t *testing.T) {
	p := newProject(t, files{"a.yaml": dbSettings})
	p.asker = person(func(_, _ string) tool.Answer {
		p.save("a.yaml", strings.Replace(dbSettings, "plum", "pear", 1))
		return tool.Answer{Yes: true}
	})
	p.agent().isRefused("no longer the diff", "Edit", edit("a.yaml", maskedLine, "password: $DB"))
}

func TestEachMatchRemovesItsOwnValue(t *testing.T) {
	p := newProject(t, files{"a.yaml": "password: plum\nx: 1\npassword: a-longer-one-than-the-mask-9\napi_key: pear\n"})
	p.asker = person(func(_, _ string) tool.Answer { return tool.Answer{Yes: true} })
	p.agent().does("Edit", args{"file_path": "a.yaml", "old_string": maskedLine, "new_string": "password: $DB", "replace_all": true})
	p.expect("a.yaml", "password: $DB\nx: 1\npassword: $DB\napi_key: pear\n")
}

// Two folders differ only in a value. Whatever the agent does, even with a right guess at one, it sees the same in both.
func TestNoCallTellsTwoValuesApart(t *testing.T) {
	withoutLinger(t)
	values := []string{"plum77x", "kiwi42y"}
	forms := []string{"password: @\n", "a = 1\npassword = \"@\"\n", "url: x://me:@" + "\x00host\n", "- name: TOKEN\n  value: @\n", "password: |\n  @\nb: 2\n"}
	pieces := rapid.SampledFrom([]string{"password", "word", "name", "me", ": ", "\"", "\n", "  ", "|", "value", "#", "x", "77", "plum", values[0], secret.Placeholder})
	texts := rapid.Map(rapid.SliceOfN(pieces, 1, 3), func(parts []string) string { return strings.Join(parts, "") })
	projects := []*project{newProject(t, nil), newProject(t, nil)}
	rapid.Check(t, func(r *rapid.T) {
		form := rapid.SampledFrom(forms).Draw(r, "form")
		old, replacement := texts.Draw(r, "old"), texts.Draw(r, "new")
		var seen [2]string
		for i, p := range projects {
			text := strings.NewReplacer("@", values[i], "\x00", "@").Replace(form)
			p.save("a.yaml", text)
			a := p.agentWith(ToolOptions{Changes: []change.Change{{Path: "a.yaml", New: change.NewVersion([]byte(text))}}})
			seen[i] = a.call("Diff", args{"path": "."}).Text + a.call("Grep", args{"pattern": old}).Text +
				a.call("Edit", edit("a.yaml", old, replacement)).Text + a.call("Read", file("a.yaml")).Text +
				a.call("Write", write("a.yaml", strings.NewReplacer("@", values[0], "\x00", "@").Replace(form))).Text
		}
		if seen[0] != seen[1] {
			r.Fatalf("one folder gave %q\nand the other %q", seen[0], seen[1])
		}
	})
}
