package cmd

import (
	"cmp"
	"fmt"

	"hypervigilant/internal/config"
	"hypervigilant/internal/letta"
	"hypervigilant/internal/project"
	"hypervigilant/internal/runtime"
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
	if c.Model != "" {
		if _, err := server.VerifyModel(app.Ctx, c.Model); err != nil {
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
	if asks && c.Model == "" {
		if c.Model, err = askModel(app, client); err != nil {
			return err
		}
	}
	app.Term.Progress("Creating the agent")
	agent, err := client.CreateAgent(app.Ctx, "hypervigilant-"+cfg.Project, c.Model)
	if err != nil {
		return fmt.Errorf("cannot create the agent: %w", err)
	}
	app.Term.Progress("")
	app.Term.Printf("Created agent %s\n", agent.ID)
	c.AgentID = agent.ID
	return nil
}

// askModel returns "" for the server's default. A list too long to read is not shown.
func askModel(app *App, client *letta.Client) (string, error) {
	const most = 30
	models, err := client.Models(app.Ctx)
	if err != nil || len(models) < 2 || len(models) > most {
		return "", err
	}
	handles := []string{"The server's default"}
	for _, model := range models {
		handles = append(handles, model.Handle)
	}
	choice, err := app.Term.Choose(app.Ctx, "Which model?", handles)
	if choice <= 0 || err != nil {
		return "", err
	}
	return handles[choice], nil
}
