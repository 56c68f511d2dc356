package cmd

import (
	"cmp"
	"errors"
	"fmt"

	"hypervigilant/engine/project"
	"hypervigilant/internal/backend"
	"hypervigilant/internal/backend/runtime"
	"hypervigilant/internal/config"
	"hypervigilant/internal/letta"
	"hypervigilant/internal/problem"
)

// chooseAgent creates an agent, or lets a person pick one of the server's.
func (c *initCmd) chooseAgent(app *App, p *project.Project, asks bool) error {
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
		// A provider that is not running yet is for tryModel to warn of.
		if _, err := server.VerifyModel(app.Ctx, model); problem.IsSetup(err) || errors.Is(err, backend.ErrNoModel) {
			return err
		}
	}
	if !c.CreateAgent {
		if c.AgentID, err = askAgent(app, client); c.AgentID != "" || err != nil {
			return err
		}
	}
	return c.createAgent(app, server, client, p.Config, asks)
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

func (c *initCmd) createAgent(app *App, server *backend.Backend, client *letta.Client, cfg *config.Config, asks bool) (err error) {
	model := cfg.Model
	if model == "" && client.IsLocal() {
		if model, err = chooseModel(app, server, asks); err != nil {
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

// chooseModel is for a local agent store, whose default may be a model that it does not offer.
func chooseModel(app *App, server *backend.Backend, asks bool) (string, error) {
	const mostToRead = 30
	handles, err := server.Candidates(app.Ctx)
	switch {
	case err != nil:
		return "", err
	case !asks || len(handles) == 1 || len(handles) > mostToRead:
		return handles[0], nil
	}
	choice, err := app.Term.Choose(app.Ctx, "Which model?", handles)
	if err != nil {
		return "", err
	}
	return handles[choice], nil
}

// tryModel only warns, since the configuration is written and the cure lies elsewhere.
func tryModel(app *App, p *project.Project) error {
	server, err := p.Backend()
	if err != nil {
		return err
	}
	defer server.Close()
	app.Term.Progress("Trying the model")
	_, err = server.Try(app.Ctx, p.Config.AgentID, p.Config.Model, p.Config.Limits.TurnTimeout.Duration())
	app.Term.Progress("")
	if app.Ctx.Err() == nil {
		app.warn(orCure(err, tryAgain))
	}
	return app.Ctx.Err()
}
