package cmd

import (
	"fmt"
	"os"
	"strings"

	"hypervigilant/internal/backend"
	"hypervigilant/internal/backend/runtime"
	"hypervigilant/internal/config"
)

type runtimeCmd struct {
	Install runtimeInstallCmd `cmd:"" help:"Fetch the pinned Letta runtime into the user's cache."`
	Status  runtimeStatusCmd  `cmd:"" help:"Show which runtime is used, and check that it runs."`
	Connect runtimeConnectCmd `cmd:"" passthrough:"" help:"Add a model provider to the local backend."`
}

func (runtimeCmd) Help() string {
	return examples("runtime install", "runtime status", "runtime connect ollama")
}

type runtimeInstallCmd struct{}

func (runtimeInstallCmd) Help() string { return examples("runtime install") }

func (runtimeInstallCmd) Run(app *App) error {
	installed, err := runtime.Install(app.Ctx, func(packages []string) {
		app.Term.Notef("Fetching %s with npm.", strings.Join(packages, " and "))
		app.Term.Progress("Installing the Letta runtime")
	})
	app.Term.Progress("")
	if err != nil {
		return err
	}
	app.Term.Printf("Letta Code %s is installed in %s\n", runtime.Version, installed.Dir)
	return nil
}

type runtimeStatusCmd struct{}

func (runtimeStatusCmd) Help() string { return examples("runtime status") }

func (runtimeStatusCmd) Run(app *App) error {
	found, err := runtime.Find()
	if err != nil {
		return err
	}
	release, err := found.Release(app.Ctx)
	if err != nil {
		return err
	}
	app.Term.Printf("Letta Code:   %s\nProgram:      %s\n", release, found.Program)
	if found.Interpreter != "" {
		app.Term.Printf("Run by:       %s\n", found.Interpreter)
	}
	app.Term.Printf("Local agents: %s\n", runtime.Store())
	app.warn(found.Untested(release))
	return nil
}

type runtimeConnectCmd struct {
	Args []string `arg:"" optional:"" name:"provider" help:"The provider and its options, as for \"letta connect\"."`
}

func (runtimeConnectCmd) Help() string {
	return examples("runtime connect ollama",
		"runtime connect llama-cpp --base-url http://127.0.0.1:8080/v1",
		"runtime connect openai-compatible --base-url http://127.0.0.1:8000/v1 --api-key none")
}

func (c runtimeConnectCmd) Run(app *App) error {
	found, err := runtime.Find()
	if err != nil {
		return err
	}
	connect := found.Connect(app.Ctx, runtime.Store(), c.Args...)
	connect.Stdin, connect.Stdout, connect.Stderr = os.Stdin, os.Stdout, os.Stderr // it may ask for a key
	if err := connect.Run(); err != nil {
		return fmt.Errorf("letta connect failed: %w", err)
	}
	// Letta says "Connected" without having asked the provider.
	server, err := backend.New(backend.Options{Connection: config.Connection{Backend: config.BackendLocal}})
	if err != nil {
		return err
	}
	defer server.Close()
	if err := server.CheckProviders(app.Ctx); app.Ctx.Err() == nil {
		app.warn(err)
	}
	return app.Ctx.Err()
}
