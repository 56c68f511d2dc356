package guard

import (
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"

	"hypervigilant/internal/change"
	"hypervigilant/internal/diff"
)

func utf16Text(text string, bigEndian bool) string { return utf16Bytes(byteOrderMark+text, bigEndian) }

func utf16Bytes(text string, bigEndian bool) string {
	var order binary.ByteOrder = binary.LittleEndian
	if bigEndian {
		order = binary.BigEndian
	}
	data, _ := binary.Append(nil, order, utf16.Encode([]rune(text)))
	return string(data)
}

func TestEditKeepsTheFilesOwnForm(t *testing.T) {
	withoutLinger(t)
	p := newProject(t, nil)
	for _, test := range []struct{ before, from, to, after string }{
		{"a\r\nb\r\n", "a\nb", "a\nnew\nB", "a\r\nnew\r\nB\r\n"},
		{"a\r\nb\r\n", "a\r\nb", "A\r\nb", "A\r\nb\r\n"},
		{"a\r\nb", "b", "b\nc", "a\r\nb\r\nc"},
		{"a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "A\nb\nC\nD", "A\r\nb\nC\r\nD\n"},
		{"a\r\nb\nc\r\n", "b", "b\nb2", "a\r\nb\nb2\nc\r\n"},
		{"a\rb\r", "a", "A", "A\rb\r"},
		{"\uFEFFa\n", "a", "b", "\uFEFFb\n"},
		{"\uFEFFa\n", "\uFEFFa", "\uFEFFb", "\uFEFFb\n"},
		{utf16Text("a😀\r\n", false), "a", "é\n", utf16Text("é\r\n😀\r\n", false)},
		{utf16Text("😀\n", true), "😀", "😁", utf16Text("😁\n", true)},
		{"caf\xE9 x\n", `caf\xE9 x`, `caf\xE8 ü`, "caf\xE8 \xFC\n"},
		{"\\xE9 a \xE9\n", `\xE9 a \xE9`, `\xE9 b \xE9`, "\\xE9 b \xE9\n"},
		{"E9 \xE9\n", "E9", "F9", "F9 \xE9\n"},
		{"éé \xFF a\n", "a", "ü", "éé \xFF ü\n"},
		{"a\n", "a", `\xE9`, "\\xE9\n"},
	} {
		p.save("a.md", test.before)
		p.agent().does("Edit", edit("a.md", test.from, test.to))
		p.expect("a.md", test.after)
	}
}

func TestALargeWriteKeepsEachLinesEnding(t *testing.T) {
	var before, content, after strings.Builder
	for n := range 2000 {
		line, ending := "line "+strconv.Itoa(n), []string{"\n", "\r\n", "\r\n"}[n%3]
		before.WriteString(line + ending)
		if n%5 != 0 {
			content.WriteString(line + "\n")
			after.WriteString(line + ending)
		}
	}
	p := newProject(t, files{"a.md": before.String()})
	a := p.agent()
	a.does("Read", file("a.md"))
	a.does("Write", write("a.md", content.String()))
	p.expect("a.md", after.String())
}

func TestEditRefusals(t *testing.T) {
	p := newProject(t, files{"a.md": "aaa b b\n", "latin.md": "caf\xE9\n", "odd.md": utf16Text("a", false) + "\x00"})
	a := p.agent()
	a.isRefused("2 times", "Edit", edit("a.md", "b", "c"))
	a.isRefused("2 times", "Edit", edit("a.md", "aa", "c"))
	a.isRefused("not in it", "Edit", edit("a.md", "z", "c"))
	a.isRefused("is empty", "Edit", edit("a.md", "", "c"))
	a.isRefused("nothing to write", "Edit", edit("a.md", "aaa", "aaa"))
	a.isRefused("binary", "Edit", edit("a.md", "aaa", "\x00"))
	a.isRefused("does not exist", "Edit", edit("none.md", "a", "b"))
	a.isRefused("Latin-1 has no 'ж'", "Edit", edit("latin.md", "caf", "ж"))
	a.isRefused("encoding", "Edit", edit("latin.md", "caf", `\xFF\xFE`))
	a.isRefused("damaged UTF-16", "Edit", edit("odd.md", "a", "b"))
	a.isRefused("past 8 MiB", "Edit", args{"file_path": "a.md", "old_string": "a", "new_string": strings.Repeat("x", 3<<20), "replace_all": true})
	a.isRefused("control characters", "Write", write("a\x1b[2J.md", "x"))
	a.isRefused("names a folder", "Write", write("new/", "x"))
	p.expectJournal(0)
}

func TestWriteKeepsTheBytesOfUntouchedLines(t *testing.T) {
	p := newProject(t, files{"a.md": "\uFEFFone\r\ntwo\nthree\r\n", "b.md": utf16Text("one\r\n", false)})
	a := p.agent()
	a.gets("1\tone\n2\ttwo\n3\tthree\n", "Read", file("a.md"))
	a.does("Read", file("b.md"))
	a.does("Write", write("a.md", "one\ntwo\n3\n4\n"))
	a.does("Write", write("b.md", "1\n2\n"))
	p.expect("a.md", "\uFEFFone\r\ntwo\n3\r\n4\r\n")
	p.expect("b.md", utf16Text("1\r\n2\r\n", false))
}

func TestWriteReplacesOnlyWhatTheAgentHasSeen(t *testing.T) {
	p := newProject(t, files{"a.md": "one\n", "sent.md": "sent\n"})
	sent := change.NewVersion([]byte("sent\n"))
	a := p.agentWith(ToolOptions{Changes: []change.Change{{Path: "sent.md", New: sent}, {Path: "gone.md", New: sent}}})
	a.isRefused("have not read", "Write", write("sent.md", "x"))
	a.turn.Shown(change.Change{Path: "sent.md", New: sent})
	a.does("Write", write("sent.md", "first\n"))
	a.does("Write", write("sent.md", "second\n"))
	a.isRefused("deleted or moved", "Write", write("gone.md", "x"))
	a.isRefused("have not read", "Write", write("a.md", "x"))

	a.does("Read", file("a.md"))
	p.save("a.md", "one\nsaved\n")
	a.isRefused("saved it since", "Write", write("a.md", "x"))
	a.does("Edit", edit("a.md", "one", "1"))
	a.isRefused("have not read", "Write", write("a.md", "x"))

	// A Read in the same step as the Write shows the save too late.
	a.does("Read", file("a.md"))
	call := a.newCall("Write", write("a.md", "x"))
	p.check(a.turn.Approve(t.Context(), call))
	p.save("a.md", "saved again\n")
	a.does("Read", file("a.md"))
	expectRefusal(t, a.turn.Run(t.Context(), call), "saved it since")
	p.expect("a.md", "saved again\n")
}

// A form is a way to store text: its mark, and each character's bytes.
type form struct {
	mark       string
	characters map[string]string // from what the agent sees
}

func forms() []form {
	plain, little, big := map[string]string{}, map[string]string{}, map[string]string{}
	for _, c := range []string{"a", "b", " ", "é", "è", "😀", "\u010a", "\n", "\r\n"} {
		plain[c], little[c], big[c] = c, utf16Bytes(c, false), utf16Bytes(c, true)
	}
	latin := map[string]string{"a": "a", "E": "E", "9": "9", `\xE9`: "\xE9", `\xE8`: "\xE8", "\n": "\n", "\r\n": "\r\n"}
	return []form{{"", plain}, {byteOrderMark, plain}, {"\xFF\xFE", little}, {"\xFE\xFF", big}, {"\xE9", latin}}
}

func (f form) draw(t *rapid.T, label string, least int) (seen, raw string) {
	var characters []string
	for c := range f.characters {
		characters = append(characters, c)
	}
	slices.Sort(characters)
	for _, c := range rapid.SliceOfN(rapid.SampledFrom(characters), least, 12).Draw(t, label) {
		seen, raw = seen+diff.WithLF(c), raw+f.characters[c]
	}
	return seen, raw
}

func TestAnyEditChangesOnlyTheMatchedBytesAndUndoRestoresThem(t *testing.T) {
	withoutLinger(t)
	p := newProject(t, nil)
	rapid.Check(t, func(t *rapid.T) {
		f := rapid.SampledFrom(forms()).Draw(t, "form")
		_, head := f.draw(t, "head", 0)
		from, matched := f.draw(t, "old", 1)
		to, _ := f.draw(t, "new", 0)
		_, tail := f.draw(t, "tail", 0)
		head = f.mark + head
		before := head + matched + tail
		p.save("a.md", before)

		if result := p.agent().call("Edit", edit("a.md", from, to)); result.IsError {
			if p.text("a.md") != before || !strings.Contains(result.Text, " times") && from != to {
				t.Fatalf("%s; the file holds %q", result.Text, p.text("a.md"))
			}
			return
		}
		after := p.text("a.md")
		rest, keptHead := strings.CutPrefix(after, head)
		middle, keptTail := strings.CutSuffix(rest, tail)
		if !keptHead || !keptTail || plainText([]byte(f.mark+middle)) != plainText([]byte(f.mark))+to {
			t.Fatalf("%q became %q", before, after)
		}
		if _, err := p.undo(0); err != nil || p.text("a.md") != before {
			t.Fatalf("undo gave %q, %v; want %q", p.text("a.md"), err, before)
		}
	})
}

func TestReplaceAll(t *testing.T) {
	p := newProject(t, files{"a.md": "x x\r\n" + token + " x\nxx"})
	p.agent().does("Edit", args{"file_path": "a.md", "old_string": "x", "new_string": "y\n", "replace_all": true})
	p.expect("a.md", "y\r\n y\r\n\r\n"+token+" y\n\ny\ny\n")
}
