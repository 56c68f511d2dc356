package backend

import (
	"bytes"
	"crypto/rand"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"testing"

	"hypervigilant/internal/backend/runtime"
)

// agentSettings are what the App Server would change about an agent.
type agentSettings struct {
	System string
	Tags   []string
}

func (a *account) describe(t *testing.T) (s agentSettings) {
	a.rest(t, http.MethodGet, "/v1/agents/"+a.agent+"?include=agent.tags", nil, &s)
	return s
}

func (a *account) expectUnchanged(t *testing.T, before agentSettings) {
	if after := a.describe(t); !reflect.DeepEqual(before, after) {
		t.Errorf("the agent changed from %.60q to %.60q", before, after)
	}
}

// bundledPrompt is the default of Letta Code, which the App Server replaces where it finds it.
func bundledPrompt(t *testing.T) string {
	r, err := runtime.Find()
	check(t, err)
	cmd := exec.CommandContext(t.Context(), r.Interpreter, "--eval",
		`import("./dist/agent-presets.js").then(p => process.stdout.write(p.buildSystemPrompt("default", "standard")))`)
	cmd.Dir = filepath.Dir(r.Program)
	prompt, err := cmd.Output()
	check(t, err)
	return string(prompt)
}

// Without a clone of the agent's memory, no mod in it can run.
func (a *account) checkAgentOfLettaCode(t *testing.T) {
	a.useForeign(t, bundledPrompt(t), 64000, "origin:letta-code", "git-memory-enabled")
	defer a.expectUnchanged(t, a.describe(t))
	_, err := a.send(t, a.converse(t), rand.Text(), askHello)
	check(t, err)

	cache, err := os.UserCacheDir()
	check(t, err)
	servers, files := os.DirFS(filepath.Join(cache, "hypervigilant", "servers")), 0
	// The server is running, so a file may be gone before it is read.
	_ = fs.WalkDir(servers, ".", func(path string, _ fs.DirEntry, _ error) error {
		text, err := fs.ReadFile(servers, path)
		if err == nil {
			files++
		}
		if bytes.Contains(text, []byte(a.key)) || bytes.Contains(text, []byte(a.agent+"/state.git")) {
			t.Errorf("%s holds the key, or belongs to a clone of the memory", path)
		}
		return nil
	})
	if files == 0 {
		t.Error("the server's files were not found")
	}
}
