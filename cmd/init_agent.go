package cmd

import (
	"cmp"
	"fmt"
	"strings"

	"hypervigilant/internal/backend"
	"hypervigilant/internal/backend/runtime"
	"hypervigilant/internal/config"
	"hypervigilant/internal/letta"
	"hypervigilant/internal/project"
)

// settleAgent creates an agent, or lets a person pick one of the server's.
func (c *initCmd) settleAgent(app *App, p *project.Project, asks bool) error {
	if asks {
		if err := offerRuntime(app, p); err != nil {
			return err
		}
	}
	server, err := p.Backend()
	if err != nil {
		return err
	}
	defer server.Close()
	app.Term.Progress("Connecting to the Letta server")
	client, err := server.Client(app.Ctx)
	if err != nil {
		return err
	}
	if model := p.Config.Model; model != "" {
		if _, err := server.VerifyModel(app.Ctx, model); err != nil {
			return err
		}
	}
	if !c.CreateAgent {
		if c.AgentID, err = askAgent(app, client); c.AgentID != "" || err != nil {
			return err
		}
	}
	return c.createAgent(app, client, p.Config, asks)
}

func offerRuntime(app *App, p *project.Project) error {
	// A missing key should not come to light only after a long download.
	if _, err := p.Config.Credential(p.Root); err != nil || p.Config.Connection.Backend == config.BackendRemote {
		return err
	}
	_, missing := runtime.Find()
	if missing == nil {
		return nil
	}
	yes, err := app.Term.Confirm(app.Ctx, "The Letta runtime is not installed. Fetch it with npm now?", true)
	if !yes || err != nil {
		return cmp.Or(err, missing)
	}
	return runtimeInstallCmd{}.Run(app)
}

// askAgent returns "" for a new one.
func askAgent(app *App, client *letta.Client) (string, error) {
	agents, err := client.Agents(app.Ctx)
	if err != nil {
		return "", err
	}
	ids, choices := []string{""}, []string{"Create a new one"}
	for _, agent := range agents {
		ids, choices = append(ids, agent.ID), append(choices, fmt.Sprintf("%s (%s)", agent.Name, agent.ID))
	}
	choice, err := app.Term.Choose(app.Ctx, "Which agent?", choices)
	if err != nil {
		return "", err
	}
	return ids[choice], nil
}

func (c *initCmd) createAgent(app *App, client *letta.Client, cfg *config.Config, asks bool) (err error) {
	model := cfg.Model
	if model == "" {
		if model, err = chooseModel(app, client, asks); err != nil {
			return err
		}
	}
	app.Term.Progress("Creating the agent")
	agent, err := client.CreateAgent(app.Ctx, "hypervigilant-"+cfg.Project, model)
	if err != nil {
		return fmt.Errorf("cannot create the agent: %w", err)
	}
	app.Term.Progress("")
	app.Term.Printf("Created agent %s%s\n", agent.ID, note(model != "", "model "+model))
	c.AgentID, c.agentModel = agent.ID, model
	return nil
}

// chooseModel leaves the choice to Letta Cloud. A local store's default may be a model that it does not offer.
func chooseModel(app *App, client *letta.Client, asks bool) (string, error) {
	const mostToRead = 30
	if !client.IsLocal() {
		return "", nil
	}
	models, err := client.Models(app.Ctx)
	if err != nil {
		return "", err
	}
	var handles []string
	for _, model := range models {
		if !strings.Contains(model.Handle, "embed") { // Ollama lists those too, and they cannot chat
			handles = append(handles, model.Handle)
		}
	}
	switch {
	case len(handles) == 0:
		return "", backend.ErrNoModel
	case !asks || len(handles) == 1 || len(handles) > mostToRead:
		return handles[0], nil
	}
	choice, err := app.Term.Choose(app.Ctx, "Which model?", handles)
	if err != nil {
		return "", err
	}
	return handles[choice], nil
}
