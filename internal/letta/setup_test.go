package letta_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	"hypervigilant/internal/letta"
	"hypervigilant/internal/testkit/standin"
	"hypervigilant/internal/tool"
)

// shared is the real server for tests that leave it running. Each has its own agent and script.
var shared struct {
	model   *standin.Model
	rig     *standin.Rig
	scripts sync.Map // standin.Script, by agent id
}

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "hypervigilant-letta")
	if err == nil {
		shared.model = standin.NewModel(func(r standin.Request) standin.Step {
			if script, ok := shared.scripts.Load(r.Agent); ok {
				return script.(standin.Script)(r)
			}
			return standin.Say("a summary")
		})
		shared.model.StopRecording()
		shared.rig, err = standin.StartRig(context.Background(), dir, shared.model)
	}
	code := 1
	if err != nil {
		fmt.Fprintln(os.Stderr, "these tests need `hypervigilant runtime install`:", err)
	} else {
		code = m.Run()
		shared.rig.Kill()
	}
	_ = os.RemoveAll(dir)
	os.Exit(code)
}

// fixture is one conversation, reached through a proxy.
type fixture struct {
	*testing.T
	rig    *standin.Rig
	proxy  *standin.Proxy
	client *letta.Client
	opts   letta.SessionOptions
	box    *box

	mu       sync.Mutex
	requests []standin.Request
}

func newFixture(t *testing.T, script standin.Script) *fixture {
	t.Helper()
	t.Parallel()
	return fixtureOn(t, shared.rig, script)
}

// newOwnFixture has a server that the test may kill.
func newOwnFixture(t *testing.T, script standin.Script) *fixture {
	t.Helper()
	t.Parallel()
	rig, err := standin.StartRig(t.Context(), t.TempDir(), shared.model)
	check(t, err)
	t.Cleanup(rig.Kill)
	return fixtureOn(t, rig, script)
}

func fixtureOn(t *testing.T, rig *standin.Rig, script standin.Script) *fixture {
	t.Helper()
	f := &fixture{T: t, rig: rig, box: &box{}}
	var err error
	f.proxy, err = standin.NewProxy(rig.Address(), false)
	check(t, err)
	t.Cleanup(f.proxy.Close)
	f.dial(0)
	agent, err := f.client.CreateAgent(t.Context(), t.Name(), standin.Handle)
	check(t, err)
	f.opts = letta.SessionOptions{AgentID: agent.ID, Tools: f.box, Timeout: time.Minute}
	f.newConversation()
	shared.scripts.Store(agent.ID, standin.Script(func(r standin.Request) standin.Step {
		f.mu.Lock()
		f.requests = append(f.requests, r)
		f.mu.Unlock()
		return script(r)
	}))
	return f
}

func (f *fixture) newConversation() {
	f.Helper()
	var err error
	f.opts.ConversationID, err = f.client.CreateConversation(f.Context(), f.opts.AgentID, "title", "")
	check(f.T, err)
}

func (f *fixture) dial(timeout time.Duration) {
	f.Helper()
	client, err := letta.Dial(f.Context(), letta.Options{URL: f.proxy.URL + "/ws", Dir: "/", Timeout: timeout})
	check(f.T, err)
	f.Cleanup(client.Close)
	f.client = client
}

func (f *fixture) seen() []standin.Request {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.requests
}

func (f *fixture) last() standin.Request { return f.seen()[len(f.seen())-1] }

func (f *fixture) sendAs(ctx context.Context, id, text string) (letta.Outcome, error) {
	session, err := f.client.Open(ctx, f.opts)
	if err != nil {
		return letta.Outcome{}, err
	}
	defer session.Close()
	return session.Send(ctx, id, text)
}

func (f *fixture) send(text string) (letta.Outcome, error) {
	return f.sendAs(f.Context(), rand.Text(), text)
}

func (f *fixture) wantReply(text, want string) letta.Outcome {
	f.Helper()
	outcome, err := f.send(text)
	if err != nil || outcome.Reply != want {
		f.Fatalf("sending %q: reply %q, error %v; want %q", text, outcome.Reply, err, want)
	}
	return outcome
}

func (f *fixture) wantError(text string, want error) {
	f.Helper()
	_, err := f.send(text)
	wantIs(f.T, err, want)
}

func (f *fixture) settle() *letta.Outcome {
	f.Helper()
	session, err := f.client.Open(f.Context(), f.opts)
	check(f.T, err)
	defer session.Close()
	outcome, err := session.Settle(f.Context())
	check(f.T, err)
	return outcome
}

func (f *fixture) has(id string) bool {
	f.Helper()
	found, err := f.lookUp(id)
	check(f.T, err)
	return found
}

func (f *fixture) lookUp(id string) (found bool, _ error) {
	for m, err := range f.client.UserMessages(f.Context(), f.opts.ConversationID) {
		if err != nil || m.ID == id {
			return err == nil, err
		}
	}
	return false, nil
}

// box offers Edit, which shares its name with one of the server's tools, and Note.
type box struct {
	approve func(context.Context, tool.Call) error
	run     func(context.Context, tool.Call) tool.Result
}

const editArguments = `{"file_path":"~/a.md","old_string":"x","new_string":"y"}`

func (*box) Specs() []tool.Spec {
	return []tool.Spec{
		{Name: "Edit", Description: "Our edit.", Parameters: tool.Schema{Type: "object"}},
		{Name: "Note", Description: "A note.", Parameters: tool.Schema{Type: "object"}},
	}
}

func (b *box) Approve(ctx context.Context, call tool.Call) error {
	if b.approve == nil {
		return nil
	}
	return b.approve(ctx, call)
}

func (b *box) Run(ctx context.Context, call tool.Call) tool.Result {
	if b.run == nil {
		return tool.Result{Text: "ran " + call.Name + " " + string(call.Input)}
	}
	return b.run(ctx, call)
}

// noteThenDone calls a tool in each turn, and then names the turn's message.
func noteThenDone(r standin.Request) standin.Step {
	if len(r.Results()) == 0 {
		return standin.Use("Note", "{}")
	}
	return standin.Say("done with " + r.Prompt())
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantIs(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got error %v, want %v", err, want)
	}
}

func wantEqual(t *testing.T, got, want any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}
