package standin

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hypervigilant/internal/backend/runtime"
	"hypervigilant/internal/letta"
)

// Connect makes store a local agent store whose only provider is m. A program that is given it as
// LETTA_LOCAL_BACKEND_DIR runs the local backend on the scripted model.
func (m *Model) Connect(store string) error {
	// This is the file that `letta connect` writes, without the second that it takes.
	login := object{"version": 1, "providers": object{provider: object{
		"id": "local-provider-" + provider, "name": provider, "provider_type": provider, "provider_category": "byok",
		"auth": object{"type": "api", "key": "none"}, "base_url": m.URL,
		"created_at": "2026-01-01T00:00:00.000Z", "updated_at": "2026-01-01T00:00:00.000Z",
	}}}
	dir := filepath.Join(store, "providers")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "auth.json"), []byte(encode(login)), 0o600)
}

// Rig is the real App Server as a person would run it for the remote backend, on a scratch agent store
// that is connected to a scripted model. It keeps its settings, and so its record of interrupted turns,
// across restarts. Starting and stopping are not safe for concurrent use.
type Rig struct {
	URL   string // for connection.url; the same after a restart
	Store string
	Token string // if set before Start, the server asks for it
	Dir   string // where the server is started; its scratch home unless set before Start

	runtime runtime.Runtime
	model   *Model
	home    string
	process *runtime.Process
}

// NewRig prepares a server whose home is dir. It needs `hypervigilant runtime install`.
func NewRig(dir string, model *Model) (*Rig, error) {
	found, err := runtime.Find()
	if err != nil {
		return nil, err
	}
	r := &Rig{URL: "ws://127.0.0.1:0", Store: filepath.Join(dir, "agents"), Dir: dir, runtime: found, model: model, home: dir}
	return r, model.Connect(r.Store)
}

// StartRig is NewRig and Start.
func StartRig(ctx context.Context, dir string, model *Model) (*Rig, error) {
	r, err := NewRig(dir, model)
	if err != nil {
		return nil, err
	}
	return r, r.Start(ctx)
}

// Address is the server's host and port.
func (r *Rig) Address() string { return strings.TrimPrefix(r.URL, "ws://") }

// Start starts the server, or starts it again. ctx bounds only the start.
func (r *Rig) Start(ctx context.Context) error {
	env := append(Loopback(r.model.server.URL), "PATH="+os.Getenv("PATH"), "HOME="+r.home, runtime.StoreVariable+"="+r.Store)
	args := append([]string{"--backend", "local"}, runtime.ServerArgs(r.Address(), r.Token)...)
	cmd := r.runtime.Command(context.WithoutCancel(ctx), env, args...)
	cmd.Dir = r.Dir
	process, err := runtime.Listen(ctx, cmd)
	if err != nil {
		return err
	}
	restarted := r.process != nil
	r.process, r.URL = process, strings.TrimSuffix(process.URL, "/ws")
	if restarted {
		return nil // the first connection sets off its recovery, and is the test's to make
	}
	return r.discoverModel(ctx)
}

// discoverModel has the server find the model now. Left to several first turns at once, on a busy
// machine, one of them can fail with "Unknown model".
func (r *Rig) discoverModel(ctx context.Context) error {
	client, err := r.Dial(ctx)
	if err != nil {
		return err
	}
	defer client.Close()
	for range 10 {
		models, err := client.Models(ctx)
		if err != nil || slices.ContainsFunc(models, func(m letta.Model) bool { return m.Handle == Handle }) {
			return err
		}
	}
	return errors.New("the server does not find the scripted model")
}

// PID is the server's process id.
func (r *Rig) PID() int { return r.process.PID() }

// Stop ends the server with SIGTERM.
func (r *Rig) Stop() { r.process.Stop() }

// Kill ends the server with SIGKILL. It is also how a rig is cleaned up.
func (r *Rig) Kill() {
	if r.process != nil {
		r.process.Kill()
	}
}

// Dial connects a client, which the caller closes.
func (r *Rig) Dial(ctx context.Context) (*letta.Client, error) {
	return letta.Dial(ctx, letta.Options{URL: r.URL + "/ws", Token: r.Token})
}

// CreateAgent makes an agent on the scripted model and returns its id.
func (r *Rig) CreateAgent(ctx context.Context, name string) (string, error) {
	client, err := r.Dial(ctx)
	if err != nil {
		return "", err
	}
	defer client.Close()
	agent, err := client.CreateAgent(ctx, name, Handle)
	return agent.ID, err
}
