package backend

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"hypervigilant/internal/backend/runtime"
	"hypervigilant/internal/letta"
	"hypervigilant/internal/tool"
)

// account is a key to Letta Cloud or to its stand-in, and the agent under test.
type account struct {
	*Backend
	key, model, agent string
}

// rest goes past the App Server, as a person's own program would.
func (a *account) rest(t *testing.T, method, path string, body, answer any) {
	t.Helper()
	var data []byte
	if body != nil {
		data, _ = json.Marshal(body)
	}
	request, err := http.NewRequestWithContext(context.Background(), method, runtime.CloudURL()+path, bytes.NewReader(data))
	check(t, err)
	request.Header = http.Header{"Authorization": {"Bearer " + a.key}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	check(t, err)
	defer response.Body.Close()
	if data, _ = io.ReadAll(response.Body); response.StatusCode >= http.StatusBadRequest {
		t.Fatalf("%s %s: %s %s", method, path, response.Status, data)
	}
	if answer != nil {
		check(t, json.Unmarshal(data, answer))
	}
}

// use makes an agent the one under test, and deletes it when t ends.
func (a *account) use(t *testing.T, id string) {
	a.agent = id
	t.Cleanup(func() { a.rest(t, http.MethodDelete, "/v1/agents/"+id, nil, nil) })
}

// useForeign uses an agent that neither we nor Letta Code have made.
func (a *account) useForeign(t *testing.T, system string, window int, tags ...string) {
	var agent struct{ ID string }
	a.rest(t, http.MethodPost, "/v1/agents/", map[string]any{
		"name": "Hypervigilant live test", "model": a.model, "system": system, "context_window_limit": window, "include_base_tools": false,
		"tags": append([]string{}, tags...),
	}, &agent)
	a.use(t, agent.ID)
}

func (a *account) live(t *testing.T) *letta.Client {
	client, err := a.Client(t.Context())
	check(t, err)
	return client
}

func (a *account) converse(t *testing.T) letta.SessionOptions {
	id, err := a.live(t).CreateConversation(t.Context(), a.agent, t.Name(), "")
	check(t, err)
	return letta.SessionOptions{AgentID: a.agent, ConversationID: id, MaxSteps: 40, Timeout: 5 * time.Minute}
}

func (a *account) send(t *testing.T, opts letta.SessionOptions, id, text string) (letta.Outcome, error) {
	session, err := a.live(t).Open(t.Context(), opts)
	check(t, err)
	defer session.Close()
	return session.Send(t.Context(), id, text)
}

// kill ends the server without a word to Letta Cloud.
func (a *account) kill() { a.server.Kill() }

// listed returns the ids of the messages and the texts of the tool results, oldest first.
func (a *account) listed(t *testing.T, opts letta.SessionOptions) (messages, results []string) {
	for m, err := range a.live(t).Messages(t.Context(), opts.ConversationID) {
		check(t, err)
		switch m.Kind {
		case letta.UserMessage:
			messages = slices.Insert(messages, 0, m.ID)
		case letta.ToolResult:
			results = slices.Insert(results, 0, m.Text)
		}
	}
	return messages, results
}

// markers is a tool whose results the model cannot guess.
type markers struct {
	onRun func()

	mu    sync.Mutex
	given []string
}

func (*markers) Specs() []tool.Spec {
	return []tool.Spec{{Name: "NewMarker", Description: "Returns a new marker.", Parameters: tool.Schema{Type: "object"}}}
}

func (*markers) Approve(context.Context, tool.Call) error { return nil }

func (m *markers) Run(context.Context, tool.Call) tool.Result {
	if m.onRun != nil {
		m.onRun()
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.given = append(m.given, rand.Text())
	return tool.Result{Text: m.given[len(m.given)-1]}
}
