package legacy_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hypervigilant/engine"
	"hypervigilant/engine/project"
	"hypervigilant/internal/event"
	"hypervigilant/internal/problem"
)

const configuration = "version = 1\nproject = 'p'\nagent_id = 'agent-1'\ninclude = ['**/*']\nexclude = ['*.toml']\n"

func folder(t testing.TB, files map[string]string) *project.Project {
	t.Helper()
	root := t.TempDir()
	files["hypervigilant.toml"] = configuration
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	p, err := project.Load(root, "")
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// oldState is state.json as the TypeScript program writes it after delivering files.
func oldState(files map[string]string, knowsBinaries bool) string {
	snapshots := map[string]any{"deleted.md": map[string]any{"hash": nil, "content": nil}}
	for path, text := range files {
		snapshot := map[string]any{"hash": fmt.Sprintf("%x", sha256.Sum256([]byte(text))), "size": len(text), "content": text}
		if strings.Contains(text, "\x00") {
			snapshot["kind"], snapshot["content"] = "binary", nil
		}
		snapshots[path] = snapshot
	}
	state := map[string]any{"version": 1, "agentId": "agent-1", "projectConversation": map[string]any{"conversationId": "conv-1"}, "snapshots": snapshots}
	if knowsBinaries {
		state["binaryBaselineEstablished"] = true
	}
	text, _ := json.Marshal(state) // replaces bytes that are not UTF-8, as the old program did
	return string(text)
}

func TestWhatIsPendingAfterAnImport(t *testing.T) {
	delivered := map[string]string{"crlf.md": "a\r\n", "bom.md": "\uFEFFa\n", "latin1.md": "caf\xe9\n", "logo.png": "PNG\x00", "utf16.md": "\xff\xfea\x00"}
	for name, c := range map[string]struct {
		delivered, changed map[string]string
		knowsBinaries      bool
		want               []string
	}{
		"nothing changed":           {delivered, nil, true, nil},
		"each kind changed":         {delivered, map[string]string{"crlf.md": "a\n", "latin1.md": "caf\xe8\n", "logo.png": "GIF\x00"}, true, []string{"crlf.md", "latin1.md", "logo.png"}},
		"added to an empty folder":  {nil, map[string]string{"a.md": "a", "b.png": "\x00"}, true, []string{"a.md", "b.png"}},
		"binaries were not watched": {nil, map[string]string{"a.md": "a", "b.png": "\x00"}, false, []string{"a.md"}},
	} {
		files := map[string]string{".hypervigilant/state.json": oldState(c.delivered, c.knowsBinaries)}
		for _, source := range []map[string]string{c.delivered, c.changed} {
			for path, text := range source {
				files[path] = text
			}
		}
		s, err := engine.New(folder(t, files), engine.Options{Events: func(event.Event) {}}).Status(t.Context())
		if err != nil {
			t.Fatal(name, err)
		}
		if got := slices.Concat(s.Files.New, s.Files.Changed, s.Files.Deleted); !slices.Equal(got, c.want) || !s.Baseline {
			t.Errorf("%s: pending %q, want %q", name, got, c.want)
		}
		if len(s.Routes) != 1 || s.Routes[0].ID != "conv-1" {
			t.Errorf("%s: routes %v", name, s.Routes)
		}
	}
}

func TestStoredSecretsAreNotImported(t *testing.T) {
	p := folder(t, map[string]string{".hypervigilant/state.json": oldState(map[string]string{".env": "KEY=1", "a.md": "a"}, true)})
	st, err := p.OpenStore(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer st.Close()
	secret, _ := st.SnapshotText("", ".env")
	if note, _ := st.SnapshotText("", "a.md"); secret != nil || note == nil {
		t.Errorf("stored .env: %v, a.md: %v", secret != nil, note != nil)
	}
}

func FuzzImport(f *testing.F) {
	f.Add(oldState(map[string]string{"a.md": "a", "b.png": "\x00"}, false), `{"version":1,"policy":"yolo"}`,
		`{"version":1,"sourceRepoRoot":"/a","watchedSubpath":"x","worktreeRepoRoot":"/no/such/folder","branch":"b"}`)
	f.Add(`{"version":1,"snapshots":{"../x":{}}}`, `{"version":2}`, `null`)
	f.Fuzz(func(t *testing.T, state, permissions, worktree string) {
		p := folder(t, map[string]string{".hypervigilant/state.json": state, ".hypervigilant/permissions.json": permissions, ".hypervigilant/worktree.json": worktree})
		st, err := p.ReadStore(t.Context())
		if err == nil {
			st.Close()
		} else if problem.Cure(err) == "" || !strings.Contains(err.Error(), ".json") {
			t.Errorf("the error names no file or cure: %v", err)
		}
	})
}
