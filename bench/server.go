package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"

	projects "hypervigilant/engine/project"
	"hypervigilant/internal/backend/runtime"
	"hypervigilant/internal/testkit/standin"
)

// server is the real App Server, on a stand-in model.
type server struct {
	rig      *standin.Rig
	model    *standin.Model
	projects sync.Map // by agent id
}

func startServer(ctx context.Context, dir string) *server {
	s := &server{}
	s.model = standin.NewModel(func(r standin.Request) standin.Step {
		if p, ok := s.projects.Load(r.Agent); ok {
			return p.(*project).answer(r)
		}
		return standin.Say("A summary.")
	})
	s.model.StopRecording()
	standin.SetLoopback(func(name, value string) { check(os.Setenv(name, value)) }, s.model.URL)
	s.rig = must(standin.StartRig(ctx, dir, s.model))
	check(os.Setenv(runtime.StoreVariable, s.rig.Store)) // for the local backend
	return s
}

func (s *server) close() {
	s.rig.Kill()
	s.model.Close()
}

// project is a tree with a configuration, an agent and an empty state folder.
type project struct {
	*bench
	*tree
	agent    string
	config   string
	state    string
	messages *feed // as they arrived at the model
	call     atomic.Pointer[standin.Step]
	pause    atomic.Int64                    // how long the model takes, as a time.Duration
	request  atomic.Pointer[standin.Request] // the latest
}

// newProject keeps the defaults, but for immediate batching and a limit on turns that is never reached.
// A second project on the same tree gets a configuration file and a state folder of its own.
func (b *bench) newProject(t *tree, url string) *project {
	p := &project{bench: b, tree: t, messages: &feed{}, agent: must(b.rig.CreateAgent(b.ctx, "bench"))}
	b.projects.Store(p.agent, p)
	p.config = filepath.Join(t.root, "hypervigilant.toml")
	settings := "include = " + string(must(json.Marshal(t.globs())))
	if _, err := os.Stat(p.config); err == nil {
		p.config = filepath.Join(b.dir, p.agent+".toml")
		settings += fmt.Sprintf("\nstate_dir = %q", filepath.Join(b.dir, p.agent))
	}
	check(os.WriteFile(p.config, fmt.Appendf(nil, `version = 1
project = "notes"
agent_id = %q
%s
[connection]
backend = "remote"
url = %q
shared_filesystem = true
[batching]
strategy = "immediate"
[limits]
turns_per_hour = 100000
`, p.agent, settings, url), 0o644))
	p.state = must(projects.Load(t.root, p.config)).StateDir
	b.later(func() { _, _ = os.Remove(p.config), os.RemoveAll(p.state) })
	return p
}

// answer makes the tool call that is waiting, if any, and otherwise ends the turn.
func (p *project) answer(r standin.Request) standin.Step {
	if step, ok := standin.Trial(r); ok {
		return step
	}
	p.request.Store(&r)
	if len(r.Results()) == 0 {
		p.messages.add(r.Arrived, r.Prompt())
	}
	time.Sleep(time.Duration(p.pause.Load()))
	if call := p.call.Swap(nil); call != nil {
		return *call
	}
	return standin.Say(reply + strings.TrimPrefix(standin.OK(r).Text, "ok")) // with a verdict, where one is asked for
}

const reply = "Looks fine."

func (p *project) argv(command string) []string {
	return append(append([]string{p.program}, strings.Fields(command)...), "--config", p.config)
}

func (p *project) do(command string) string { return p.exec(p.root, p.argv(command)...) }

func (p *project) timed(command string) func() time.Duration {
	return p.timer(p.root, p.argv(command)...)
}

// watch starts the watcher, and returns once no save can be missed.
func (p *project) watch() (w *process, took time.Duration) {
	w = p.spawn(p.root, p.argv("watch")...)
	return w, p.await(w.output, w.started, "Watching").at.Sub(w.started)
}

// turn saves a file and waits until the watcher w has dealt with it.
func (p *project) turn(w *process, path string) {
	s := p.appendTo(path)
	p.await(w.output, p.await(p.messages, s.at, s.mark).at, reply)
	p.sleep(20 * ms) // it prints the reply just before it records the turn
}

// tap returns an address that leads to the server, and a feed of the types of the frames that pass.
// They tell our share of a wait from the server's.
func (b *bench) tap() (url string, frames *feed) {
	frames = &feed{}
	relay := func(from, to *websocket.Conn) {
		defer func() { _ = to.Close() }()
		for {
			kind, data, err := from.ReadMessage()
			at := time.Now()
			if err != nil || to.WriteMessage(kind, data) != nil {
				return
			}
			var frame struct{ Type string }
			_ = json.Unmarshal(data, &frame) // a frame without a type is never looked for
			frames.add(at, "<"+frame.Type+">")
		}
	}
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		client, err := new(websocket.Upgrader).Upgrade(w, r, nil)
		if err != nil {
			return
		}
		server, _, err := websocket.DefaultDialer.Dial(b.rig.URL+"/ws", nil) //nolint:bodyclose // the connection owns it
		if err != nil {
			_ = client.Close()
			return
		}
		go relay(server, client)
		relay(client, server)
	}))
	b.later(listener.Close)
	return listener.URL, frames
}

// between is the time from the first frame of one type, from then on, to the next of another.
func (b *bench) between(frames *feed, then time.Time, from, to string) time.Duration {
	began := b.await(frames, then, "<"+from+">").at
	return b.await(frames, began, "<"+to+">").at.Sub(began)
}

// reconfigure replaces a piece of the project's configuration.
func (p *project) reconfigure(old, with string) {
	text := string(must(os.ReadFile(p.config)))
	if !strings.Contains(text, old) {
		fail("the configuration has no %q", old)
	}
	check(os.WriteFile(p.config, []byte(strings.Replace(text, old, with, 1)), 0o644))
}

// useLocalBackend has the project start a server of its own, on the same agent store.
func (p *project) useLocalBackend() {
	p.reconfigure(fmt.Sprintf("backend = \"remote\"\nurl = %q\nshared_filesystem = true\n", p.rig.URL), "backend = \"local\"\n")
}
