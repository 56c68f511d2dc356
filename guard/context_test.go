package guard

import (
	"os"
	"slices"
	"strings"
	"testing"

	"hypervigilant/internal/change"
)

func TestGrepContextShowsNoLineTwice(t *testing.T) {
	a := newProject(t, files{"a.md": "1\nx\n3\nx\nx\n6\npassword: Lantern1984!\n8\n9\n10\nx"}).agent()
	a.gets("a.md-1-1\na.md:2:x\na.md-3-3\na.md:4:x\na.md:5:x\na.md-6-6\na.md-7-password: [masked secret]\na.md-9-9\na.md-10-10\na.md:11:x\n",
		"Grep", args{"pattern": "^x", "context": 2})
}

func TestReadBefore(t *testing.T) {
	text := func(s string) *change.Version { return change.NewVersion([]byte(s)) }
	a := newProject(t, files{"new.md": "now\n", "same.md": "same\n"}).agentWith(ToolOptions{Changes: []change.Change{
		{Path: "new.md", OldPath: "old.md", Old: text("then\r\npassword: Lantern1984!\r\n"), New: text("now\n")},
		{Path: "gone.md", Old: text("gone\n")},
		{Path: "added.md", New: text("added\n")},
		{Path: "hidden.md", Old: text("plain\n"), New: text("plain\n").Withheld()},
	}})
	for name, want := range map[string]string{
		"new.md": "1\tthen\n2\tpassword: [masked secret]\n", "./old.md": "1\tthen\n2\tpassword: [masked secret]\n",
		"gone.md": "1\tgone\n", "same.md": "1\tsame\n", "added.md": "The file did not exist before this change.",
	} {
		a.gets(want, "Read", args{"file_path": name, "before": true})
	}
	a.isRefused("binary", "Read", args{"file_path": "hidden.md", "before": true})
	a.isRefused("have not read all", "Write", write("new.md", "other"))
}

func TestARefusedEditConfirmsNoSecret(t *testing.T) {
	a := newProject(t, files{"a.md": "The password: Lantern1984!\n"}).agent()
	right, wrong := a.call("Edit", edit("a.md", "The password: Lantern", "x")), a.call("Edit", edit("a.md", "The password: Lighter", "x"))
	if right != wrong || !right.IsError || strings.Contains(right.Text, "Lantern") {
		t.Errorf("%+v\n%+v", right, wrong)
	}
}

func TestMessagesQuoteOnlyWhatIsOpen(t *testing.T) {
	p := newProject(t, files{".gitignore": "ignored*\n", "a/one.py": "use(password='Lantern1984!')\n", "b/two.py": "use()\n", "b/other.py": "no\n",
		"b/two.go": "use()\n", "ignored.py": "use()\n", "ignored/three.py": "use()\n", ".ssh/four.py": "use()\n"})
	p.check(os.Symlink("ignored.py", p.path("link.py")))
	turn, err := p.guard().Tools(ToolOptions{})
	p.check(err)
	var order []string
	got := map[string]string{}
	isComplete := turn.Search(t.Context(), Search{Words: []string{"use"}, Near: []string{"b/other.py"},
		Wants: func(name string) bool { return strings.HasSuffix(name, ".py") },
		Visit: func(name, text string) bool {
			order, got[name] = append(order, name), text
			return true
		}})
	if !isComplete || !slices.Equal(order, []string{"b/two.py", "a/one.py"}) || got["a/one.py"] != "use(password='[masked secret]')\n" {
		t.Errorf("got %q in the order %q", got, order)
	}
	for name, want := range map[string]string{"a/one.py": got["a/one.py"], "ignored.py": "", "link.py": "", ".ssh/four.py": "", "none.py": "", "b": ""} {
		if text := p.guard().Text(t.Context(), os.DirFS(p.root), name); text != want {
			t.Errorf("%s: %q, want %q", name, text, want)
		}
	}
}
