package guard

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"hypervigilant/internal/change"
	"hypervigilant/internal/drive"
	"hypervigilant/internal/tool"
)

// FuzzToolArguments holds any call to the guard's promises: a bounded answer, no secret, and no write that undo cannot take back.
func FuzzToolArguments(f *testing.F) {
	for _, seed := range []string{
		`Read {"file_path":"sub/b.md","offset":2,"column":3,"limit":1}`, `Read {"file_path":"../outside.md"}`, `Read {"file_path":"link/.env"}`,
		`Read {"file_path":"a.md","offset":9223372036854775807}`, `Diff {"path":".","offset":2,"column":9223372036854775807}`,
		`LS {"path":"sub","offset":1}`, `Glob {"pattern":"**/{a,b}.*","path":""}`, `ViewImage {"path":".env"}`, `Write null`, `Edit [`,
		`Grep {"pattern":"(key|.)+","glob":"*","ignore_case":true,"files_only":false}`,
		`Edit {"file_path":"a.md","old_string":"key ","new_string":"\\xE9\r\n","replace_all":true}`,
		`Edit {"file_path":"sub/b.md","old_string":"\n","new_string":"😀"}`, `Edit {"file_path":"c.md","old_string":"f\\xE9","new_string":"f\\xE"}`,
		`Write {"file_path":"new/c.md","content":"x"}`, `Write {"file_path":"c.md","content":"\\xE9\n\\xE8é"}`,
	} {
		name, input, _ := strings.Cut(seed, " ")
		f.Add(name, []byte(input))
	}
	withoutLinger(f)
	const hidden = "only-in-closed-files"
	content := files{"a.md": "key " + token + "\r\nend", "sub/b.md": utf16Text("one\ntwo é\n", false), "c.md": "caf\xE9\n", ".env": hidden, "../outside.md": hidden}
	root := filepath.Join(drive.RealPath(f.TempDir()), "project")
	shared := openProject(f, root)
	shared.cfg.Tools.AutoAllow = []string{"ViewImage"}
	var changes []change.Change
	for name, text := range content {
		shared.save(name, text)
		if text != hidden {
			changes = append(changes, change.Change{Path: name, New: change.NewVersion([]byte(text))})
		}
	}
	shared.check(os.Symlink(".", shared.path("link")))

	f.Fuzz(func(t *testing.T, name string, input []byte) {
		shared.TB = t
		a := shared.agentWith(ToolOptions{Changes: changes})
		result := a.turn.Run(t.Context(), tool.Call{Name: name, Input: input})
		if result.Text == "" || len(result.Text) > tool.MaxText || utf8.ValidString(name) && !utf8.ValidString(result.Text) {
			t.Fatalf("a bad answer of %d bytes: %.200q", len(result.Text), result.Text)
		}
		for _, closed := range []string{hidden, token[4:]} {
			if strings.Contains(result.Text+a.call("Read", file("a.md")).Text, closed) && !strings.Contains(name+string(input), closed) {
				t.Fatalf("a secret got out: %q", result.Text)
			}
		}
		if len(a.turn.Written()) > 0 {
			_, err := a.undo(0)
			a.check(err)
		}
		for name, text := range content {
			a.expect(name, text)
		}
	})
}
