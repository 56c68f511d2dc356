package inbox

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"hypervigilant/engine"
	"hypervigilant/engine/project"
	"hypervigilant/internal/event"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/testkit/gittest"
	"hypervigilant/internal/tool"
)

var quiet = engine.Options{Events: func(event.Event) {}}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// folder is a repository with a configuration.
type folder struct {
	gittest.Repo
	Project
	t *testing.T
}

func newFolder(t *testing.T, name, agent, server, settings string, files ...string) folder {
	repo := gittest.New(t)
	repo.Commit("Start", append(files, "hypervigilant.toml", fmt.Sprintf(`version = 1
project = %q
agent_id = %q
include = ["**/*.md", "**/*.go"]
batching.strategy = "immediate"
%s
[connection]
backend = "remote"
url = %q
shared_filesystem = true
`, name, agent, settings, server))...)
	p := must(project.Load(repo.Dir, ""))
	return folder{repo, Project{Name: name, Root: p.Root, Engine: engine.New(p, quiet)}, t}
}

// offline makes a project for tests that send nothing.
func offline(t *testing.T, files ...string) folder {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	return newFolder(t, "notes", "agent-none", "ws://127.0.0.1:1", "", files...)
}

type report struct {
	Path     string `json:"path"`
	Line     int    `json:"line"`
	Severity string `json:"severity"`
	Message  string `json:"message"`
	Fix      string `json:"fix,omitempty"`
}

// report stores a finding as a turn would, and returns its id.
func (f folder) report(r report) string {
	f.t.Helper()
	p := f.Engine.Project()
	st := must(p.OpenStore(f.t.Context()))
	defer func() { f.Must(st.Close()) }()
	tools := finding.NewTracker(st, "", p.Secrets()).Tools(finding.ToolOptions{Route: "project", Files: os.DirFS(f.Root)})
	if result := tools.Run(f.t.Context(), tool.Call{Name: finding.ReportTool, Input: must(json.Marshal(r))}); result.IsError {
		f.t.Fatal(result.Text)
	}
	return tools.Reported()[0].ID
}

// serve runs an inbox until stop is called or the test ends.
func serve(t *testing.T, dir string, projects ...Project) (address string, stop func()) {
	s := must(Listen(Options{Dir: dir, Projects: func() []Project { return projects }}))
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- s.Serve(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(stop)
	return s.URL(), stop
}

func fetch(r *http.Request) (status int, header http.Header, body string) {
	response := must(http.DefaultClient.Do(r)) //nolint:bodyclose // the next line does
	defer func() { _ = response.Body.Close() }()
	return response.StatusCode, response.Header, string(must(io.ReadAll(response.Body)))
}

func get(address string) string {
	_, _, body := fetch(must(http.NewRequest(http.MethodGet, address, nil)))
	return body
}

// form makes a request from pairs of names and values.
func (f folder) form(address string, pairs ...string) *http.Request {
	values := url.Values{"project": {f.Key()}}
	for i := 0; i < len(pairs); i += 2 {
		values.Set(pairs[i], pairs[i+1])
	}
	r := must(http.NewRequest(http.MethodPost, address, strings.NewReader(values.Encode())))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return r
}

func (f folder) post(address string, pairs ...string) string {
	_, _, body := fetch(f.form(address, pairs...))
	return body
}

// holds checks for each text, and for the absence of one that starts with "!".
func holds(t *testing.T, got string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if text, absent := strings.CutPrefix(text, "!"); strings.Contains(got, text) == absent {
			t.Errorf("%q should be there: %v, in\n%s", text, !absent, got)
		}
	}
}
