package guard

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"hypervigilant/internal/diff"
)

func (p *project) fix(name string, first, count int, text string) error {
	_, err := p.agent().turn.ApplyFix(p.Context(), Fix{Path: name, Lines: diff.Lines{First: first, Count: count}, Text: text, Fits: func([]byte) bool { return true }})
	return err
}

func TestFixReplacesJustItsLines(t *testing.T) {
	p := newProject(t, nil)
	rapid.Check(t, func(t *rapid.T) {
		lines := append(rapid.SliceOfN(rapid.SampledFrom([]string{"", "a", "é b", "\ta"}), 0, 6).Draw(t, "lines"), "end")
		fix := append([]string{"new"}, rapid.SliceOfN(rapid.SampledFrom([]string{"a", "é b"}), 0, 2).Draw(t, "fix")...)
		first := rapid.IntRange(1, len(lines)).Draw(t, "first")
		count := rapid.IntRange(1, len(lines)-first+1).Draw(t, "count")
		newline, mark := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "newline"), rapid.SampledFrom([]string{"", byteOrderMark}).Draw(t, "mark")
		last := newline
		if len(lines) > 1 && rapid.Bool().Draw(t, "unended") {
			last = ""
		}
		p.save("a.md", mark+strings.Join(lines, newline)+last)
		if err := p.fix("a.md", first, count, strings.Join(fix, "\n")); err != nil {
			t.Fatal(err)
		}
		if want := mark + strings.Join(slices.Replace(lines, first-1, first-1+count, fix...), newline) + last; p.text("a.md") != want {
			t.Fatalf("got %q, want %q", p.text("a.md"), want)
		}
	})
}

func TestFixThatAddsLinesIsWrittenOnce(t *testing.T) {
	for fix, moved := range map[string]int{"open\nclose": 0, "lock\nopen": 1, "lock\nopen\nclose": 1} {
		p := newProject(t, files{"a.md": "open\nend\n" + fix})
		p.check(p.fix("a.md", 1, 1, fix))
		if err := p.fix("a.md", 1+moved, 1, fix); !errors.Is(err, ErrLinesChanged) {
			t.Errorf("%q again: %v", fix, err)
		}
		p.expect("a.md", fix+"\nend\n"+fix)
	}
}

func TestFixLeavesSecretsAlone(t *testing.T) {
	const text = "password: Lantern1984!\nplain\n"
	p := newProject(t, files{"a.yaml": text})
	for fix, line := range map[string]int{"password: ${PASSWORD}": 1, "auth: " + token: 2, "x: [masked secret]": 2} {
		if err := p.fix("a.yaml", line, 1, fix); err == nil || !strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: %v", fix, err)
		}
	}
	p.expect("a.yaml", text)
}

func TestFixYieldsToASave(t *testing.T) {
	p := newProject(t, files{"a.md": "old\n"})
	if err := p.fix("a.md", 2, 1, "new"); !errors.Is(err, ErrLinesChanged) {
		t.Errorf("past the end: %v", err)
	}
	fix := Fix{Path: "a.md", Lines: diff.Lines{First: 1, Count: 1}, Text: "new", Fits: func([]byte) bool { return false }}
	if _, err := p.agent().turn.ApplyFix(t.Context(), fix); !errors.Is(err, ErrLinesChanged) {
		t.Errorf("on other text: %v", err)
	}
	fix.Fits = func([]byte) bool {
		p.save("a.md", "mine\n")
		return true
	}
	if _, err := p.agent().turn.ApplyFix(t.Context(), fix); err == nil || !strings.Contains(err.Error(), "saved at that very moment") {
		t.Errorf("beside a save: %v", err)
	}
	p.expect("a.md", "mine\n")
}
