//go:build unix

package cmd

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"hypervigilant/internal/backend/runtime"
	"hypervigilant/internal/config"
	"hypervigilant/internal/git"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/testkit/standin"
	"hypervigilant/internal/testkit/uitest"
	"hypervigilant/internal/ui"
)

// atTerminal runs a command line on a pseudo-terminal, in a folder of its own.
type atTerminal struct {
	*uitest.Screen
	done chan error
}

func startAtTerminal(t *testing.T, run func(*App) error) atTerminal {
	t.Helper()
	t.Setenv("NO_COLOR", "1")
	screen := uitest.New(t)
	app := &App{Ctx: t.Context(), Term: ui.New(screen.TTY, screen.TTY, screen.TTY)}
	done := make(chan error, 1)
	go func() {
		err := run(app)
		app.finish(err)
		done <- err
	}()
	return atTerminal{screen, done}
}

func startInit(t *testing.T, args ...string) atTerminal {
	t.Helper()
	return startAtTerminal(t, func(app *App) error { return app.run(append([]string{"init"}, args...)) })
}

func (s atTerminal) written(t *testing.T, root string) *config.Config {
	t.Helper()
	if err := <-s.done; err != nil {
		t.Fatalf("%v\n%s", err, s)
	}
	file, err := config.Read(root, "")
	if err != nil {
		t.Fatal(err)
	}
	cfg, err := file.Config(nil)
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func scriptedModel(t *testing.T) *standin.Model {
	t.Helper()
	model := standin.NewModel(standin.Play())
	t.Cleanup(model.Close)
	standin.SetLoopback(t.Setenv, model.URL)
	return model
}

func TestInitSelectsCodeAndOffersTheServersAgents(t *testing.T) {
	rig, err := standin.StartRig(t.Context(), t.TempDir(), scriptedModel(t))
	must(t, err)
	defer rig.Kill()
	agent, err := rig.CreateAgent(t.Context(), "reviewer")
	must(t, err)
	root := t.TempDir()
	_, err = git.Run(t.Context(), root, "init")
	must(t, err)
	for _, name := range []string{"a.go", "b.go", "c.py", "d.md", "e.png"} {
		must(t, os.WriteFile(filepath.Join(root, name), []byte(name), 0o600))
	}

	person := startInit(t, root)
	person.Answer("3) On an App Server", "3")
	person.Answer("The server's URL", rig.URL)
	person.Answer("propose edits?", "")
	person.Answer("2) reviewer ("+agent, "2")
	person.Expect("6 files selected")
	cfg := person.written(t, root)
	if cfg.AgentID != agent || cfg.Mode != config.ModeReview || cfg.Connection.URL != rig.URL || cfg.Project != filepath.Base(root) ||
		!slices.Equal(cfg.Include.Patterns(), []string{"**/*"}) {
		t.Errorf("got %+v", cfg)
	}
}

func TestInitCreatesALocalAgentOnTheChosenModel(t *testing.T) {
	root, agents := t.TempDir(), t.TempDir()
	must(t, scriptedModel(t).Connect(agents))
	t.Setenv("LETTA_LOCAL_BACKEND_DIR", agents)

	person := startInit(t, root)
	person.Answer("2) On this machine", "2")
	person.Answer("1) Create a new one", "")
	person.Answer("Which model?", "2")
	cfg := person.written(t, root)
	person.Expect("Created agent " + cfg.AgentID)
	if cfg.Connection.Backend != config.BackendLocal || cfg.Mode != config.ModeEdit || !slices.Contains([]string{standin.Handle, standin.SmallHandle}, cfg.Model) {
		t.Errorf("got %+v", cfg)
	}
}

func TestInitKeepsAConfigurationThatAppearsWhileItAsks(t *testing.T) {
	root := t.TempDir()
	file, text := filepath.Join(root, config.FileName), "# pulled meanwhile\n"
	person := startInit(t, root, "--agent-id", "a")
	person.Expect("Where does the agent live?")
	must(t, os.WriteFile(file, []byte(text), 0o600))
	person.Type("1\n")
	person.Expect("is left as it is")
	err := <-person.done
	if kept, _ := os.ReadFile(file); err == nil || string(kept) != text {
		t.Errorf("got %v, and the file holds %q", err, kept)
	}
}

func TestInitOffersTheRuntimeAndWritesNothingWithoutIt(t *testing.T) {
	root := t.TempDir()
	t.Setenv(runtime.DirVariable, t.TempDir())
	t.Setenv("PATH", "")
	person := startInit(t, root, "--backend", "local")
	person.Answer("Fetch it with npm now?", "n")
	person.Expect("hypervigilant runtime install")
	if err := <-person.done; !problem.IsSetup(err) || config.Find(root) != "" {
		t.Errorf("got %v, and the file %q", err, config.Find(root))
	}
}

func TestNonInteractiveInitAsksNothingOnATerminal(t *testing.T) {
	root := t.TempDir()
	if cfg := startInit(t, root, "--non-interactive", "--agent-id", "a").written(t, root); cfg.Connection.Backend != config.BackendCloud {
		t.Errorf("got %+v", cfg)
	}
}

func TestAFolderWithoutConfigurationIsOfferedInit(t *testing.T) {
	root := t.TempDir()
	load := func(app *App) error {
		_, err := projectArg{Path: root}.loadOrInit(app)
		return err
	}
	person := startAtTerminal(t, load)
	person.Answer("Set it up now?", "n")
	if err := <-person.done; !errors.Is(err, config.ErrNotFound) {
		t.Errorf("declined: %v", err)
	}

	person = startAtTerminal(t, load)
	person.Answer("Set it up now?", "y")
	person.Expect("Where does the agent live?")
	person.Type("\x04")
	if err := <-person.done; !errors.Is(err, ui.ErrNoAnswer) || config.Find(root) != "" {
		t.Errorf("left at the first question: %v", err)
	}
}
