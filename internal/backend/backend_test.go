package backend

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"hypervigilant/internal/backend/runtime"
	"hypervigilant/internal/config"
	"hypervigilant/internal/letta"
	"hypervigilant/internal/testkit/standin"
)

func TestSocketURL(t *testing.T) {
	for configured, want := range map[string]string{
		"ws://127.0.0.1:4500":          "ws://127.0.0.1:4500/ws",
		"http://127.0.0.1:4500/":       "ws://127.0.0.1:4500/ws",
		"https://example.invalid/ws":   "wss://example.invalid/ws",
		"WSS://example.invalid/letta/": "wss://example.invalid/letta/ws",
	} {
		if got, err := socketURL(configured); got != want {
			t.Errorf("%s: got %s, %v", configured, got, err)
		}
	}
}

// State that the TypeScript program wrote holds these keys.
func TestKey(t *testing.T) {
	t.Setenv("LETTA_LOCAL_BACKEND_DIR", "/store/")
	for want, conn := range map[string]config.Connection{
		"cloud":                      {Backend: config.BackendCloud},
		"remote:ws://127.0.0.1:4500": {Backend: config.BackendRemote, URL: "ws://127.0.0.1:4500/"},
		"local:ee30b1f5ac5da177":     {Backend: config.BackendLocal},
	} {
		if got := Key(conn); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// scratch gives owned servers a home and an agent store of their own, on the scripted model.
func scratch(t *testing.T) *standin.Model {
	t.Helper()
	dir, err := runtime.Dir()
	check(t, err)
	model := standin.NewModel(standin.Play())
	t.Cleanup(model.Close)
	cloud := standin.NewCloud(model)
	t.Cleanup(cloud.Close)
	t.Setenv(runtime.DirVariable, dir)
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", "")
	t.Setenv("LETTA_LOCAL_BACKEND_DIR", t.TempDir())
	standin.SetLoopback(t.Setenv, cloud.URL)
	check(t, model.Connect(runtime.Store()))
	return model
}

func connect(t *testing.T, backend, credential string) (*Backend, *letta.Client) {
	t.Helper()
	b, err := New(Options{Connection: config.Connection{Backend: backend}, Credential: credential})
	check(t, err)
	t.Cleanup(b.Close)
	client, err := b.Client(t.Context())
	check(t, err)
	return b, client
}

func say(t *testing.T, client *letta.Client, agent, conversation, text string) error {
	session, err := client.Open(t.Context(), letta.SessionOptions{AgentID: agent, ConversationID: conversation})
	if err != nil {
		return err
	}
	defer session.Close()
	_, err = session.Send(t.Context(), rand.Text(), text)
	return err
}

func TestOwnedServerIsPrivate(t *testing.T) {
	scratch(t)
	b, client := connect(t, config.BackendLocal, "")
	if _, err := letta.Dial(t.Context(), letta.Options{URL: b.server.URL}); !errors.Is(err, letta.ErrUnauthorized) {
		t.Errorf("dialling without the token: %v", err)
	}
	if reflects, err := client.Reflects(t.Context(), letta.Agent{ID: "agent-with-memory"}); reflects || err != nil {
		t.Errorf("reflects = %t, %v", reflects, err)
	}
	server := b.server
	b.Close()
	<-server.Done()
	if _, err := b.Client(t.Context()); !errors.Is(err, letta.ErrDisconnected) {
		t.Errorf("after Close: %v", err)
	}
}

func TestTwoServersShareAStore(t *testing.T) {
	model := scratch(t)
	_, first := connect(t, config.BackendLocal, "")
	_, second := connect(t, config.BackendLocal, "")
	clients := []*letta.Client{first, second}
	agent, err := first.CreateAgent(t.Context(), "shared", standin.Handle)
	check(t, err)

	ids := make([]string, 40)
	var both sync.WaitGroup
	for offset, client := range clients {
		both.Go(func() {
			for i := offset; i < len(ids); i += 2 {
				var err error
				if ids[i], err = client.CreateConversation(t.Context(), agent.ID, "title", ""); err == nil && i < 10 {
					err = say(t, client, agent.ID, ids[i], "hello")
				}
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	both.Wait()
	if distinct := slices.Compact(slices.Sorted(slices.Values(ids))); len(distinct) != len(ids) {
		t.Fatalf("ids repeat: %v", ids)
	}

	// A hook's worker and a watcher take turns in one conversation, and neither loses the other's.
	for i := range 4 {
		check(t, say(t, clients[i%2], agent.ID, ids[39], fmt.Sprint(i)))
	}
	requests := model.Requests()
	var context string
	for _, m := range requests[len(requests)-1].Messages[1:] {
		context += m.Text + " "
	}
	if want := "0 ok 1 ok 2 ok 3 "; context != want {
		t.Errorf("the model saw %q, want %q", context, want)
	}
}

func TestCloudThroughItsStandIn(t *testing.T) {
	model := scratch(t)
	b, client := connect(t, config.BackendCloud, standin.CloudKey)
	agent, err := client.CreateAgent(t.Context(), "new", standin.Handle)
	check(t, err)
	if model, err := b.Verify(t.Context(), agent.ID, ""); model.ContextWindow != 128000 {
		t.Errorf("window %d, %v", model.ContextWindow, err)
	}
	conversation, err := client.CreateConversation(t.Context(), agent.ID, "title", "")
	check(t, err)

	model.SetScript(standin.Play(standin.Fail(400, "maximum context length exceeded")))
	if err := say(t, client, agent.ID, conversation, "too long"); !errors.Is(err, letta.ErrRefused) {
		t.Errorf("got %v, want a refusal", err)
	}
	check(t, say(t, client, agent.ID, conversation, "short"))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
