package stage

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"hypervigilant/internal/backend"
	"hypervigilant/internal/backend/runtime"
	"hypervigilant/internal/config"
	"hypervigilant/internal/letta"
	"hypervigilant/internal/testkit/standin"
	"hypervigilant/internal/ui"
)

// Agent is the --agent-id flag, and the agent that a demo then talks to.
type Agent struct {
	ID string `name:"agent-id" placeholder:"ID" help:"Use this real agent: in Letta Cloud (needs LETTA_API_KEY), or a local one (agent-local-...)."`

	StandIn bool `kong:"-"`
	key     string
}

// Backend is where the agent lives, which its id tells.
func (a *Agent) Backend() string {
	if a.StandIn || strings.HasPrefix(a.ID, "agent-local-") {
		return config.BackendLocal
	}
	return config.BackendCloud
}

// Config is a configuration for the agent, with more TOML after the required keys.
func (a *Agent) Config(project, more string) string {
	return fmt.Sprintf("version = 1\nproject = %q\nagent_id = %q\n%s\n[connection]\nbackend = %q\n", project, a.ID, more, a.Backend())
}

// Cast gets the agent ready. With no --agent-id it creates a local one that thinks by script.
func (s *Stage) Cast(a *Agent, script standin.Script) error {
	if a.ID != "" {
		return s.useReal(a)
	}
	a.StandIn = true
	if err := s.UseStandIn(script); err != nil {
		return err
	}
	return s.Connect(a, func(client *letta.Client) error {
		agent, err := client.CreateAgent(s.Ctx, "demo", standin.Handle)
		a.ID = agent.ID
		return err
	})
}

func (s *Stage) useReal(a *Agent) (err error) {
	// The commands run elsewhere, where they would miss a .env in the current folder.
	cfg := config.Config{Connection: config.Connection{Backend: a.Backend()}}
	if a.key, err = cfg.Credential("."); err != nil {
		return err
	}
	s.Say("The agent is %s, on the %s backend.", a.ID, a.Backend())
	return errors.Join(os.Setenv(config.CloudKeyVariable, a.key), s.needRuntime())
}

// UseStandIn points the local backend at an agent store in the scratch folder, whose only model is script.
func (s *Stage) UseStandIn(script standin.Script) error {
	if err := s.needRuntime(); err != nil {
		return err
	}
	runtimeDir, err := runtime.Dir()
	if err != nil {
		return err
	}
	model := standin.NewModel(script)
	model.StopRecording()
	s.onClose(model.Close)
	s.Term.Printf("%s\n", ui.Yellow("The Letta server is real. The model is a stand-in: a few rules, not a language model."))

	home := filepath.Join(s.Scratch, "home")
	store := filepath.Join(home, "agents")
	env := map[string]string{
		"HOME": home, "USERPROFILE": home, "XDG_CACHE_HOME": filepath.Join(home, "cache"), "XDG_STATE_HOME": filepath.Join(home, "state"),
		runtime.DirVariable:   runtimeDir,
		runtime.StoreVariable: store,
	}
	standin.SetLoopback(func(name, value string) { env[name] = value }, model.URL)
	for name, value := range env {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	return model.Connect(store)
}

func (s *Stage) needRuntime() error {
	if _, err := runtime.Find(); err == nil {
		return nil
	}
	return s.Run("runtime", "install")
}

// Connect starts a server for the agent's backend, for as long as use runs.
func (s *Stage) Connect(a *Agent, use func(*letta.Client) error) error {
	connection := config.Default().Connection
	connection.Backend = a.Backend()
	server, err := backend.New(backend.Options{Connection: connection, Credential: a.key})
	if err != nil {
		return err
	}
	defer server.Close()
	client, err := server.Client(s.Ctx)
	if err != nil {
		return err
	}
	return use(client)
}
