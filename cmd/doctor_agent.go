package cmd

import (
	"cmp"
	"fmt"

	"github.com/dustin/go-humanize"

	"hypervigilant/internal/backend/runtime"
	"hypervigilant/internal/config"
	"hypervigilant/internal/problem"
)

const (
	askServer = "Run doctor again; if it still fails, look at the server's log."
	tryAgain  = "Check the model's provider, and then run `hypervigilant doctor`."
)

func (d *doctor) isRemote() bool { return d.project.Config.Connection.Backend == config.BackendRemote }

func (d *doctor) checkCredentials() (string, error) {
	name := d.project.Config.CredentialVariable()
	if name == "" {
		return "none needed", nil
	}
	_, err := d.project.Config.Credential(d.project.Root)
	return name + " is set", err
}

func (d *doctor) checkRuntime() (string, error) {
	if d.isRemote() {
		return "none needed for a remote server", nil
	}
	found, err := runtime.Find()
	if err != nil {
		return "", err
	}
	release, err := found.Release(d.app.Ctx)
	if untested := found.Untested(release); err == nil && untested != nil {
		err = caution{untested}
	}
	return "Letta Code " + release, err
}

func (d *doctor) checkServer() (found string, err error) {
	if d.backend, err = d.project.Backend(); err != nil {
		return "", err
	}
	if d.client, err = d.backend.Client(d.app.Ctx); err != nil {
		if d.isRemote() {
			return "", orCure(err, "Start the App Server, or correct connection.url.")
		}
		return "", orCure(err, "Run `hypervigilant runtime status`, or raise connection.startup_timeout_ms.")
	}
	connection := d.project.Config.Connection
	return fmt.Sprintf("%s answers, as Letta Code %s", cmp.Or(connection.URL, "the "+connection.Backend+" backend's server"), d.client.Version()), nil
}

func (d *doctor) checkAgent() (found string, err error) {
	id := d.project.Config.AgentID
	if _, err = d.backend.Verify(d.app.Ctx, id, ""); err == nil {
		d.agent, err = d.client.Agent(d.app.Ctx, id)
	}
	return fmt.Sprintf("%s (%s)", d.agent.Name, id), orCure(err, askServer)
}

func (d *doctor) checkModel() (string, error) {
	cfg := d.project.Config
	model, err := d.backend.Try(d.app.Ctx, cfg.AgentID, cfg.Model, cfg.Limits.TurnTimeout.Duration())
	found := model.Handle
	if cfg.Model == "" {
		found += ", the agent's own,"
	}
	found += " answers and calls tools"
	if model.Measured {
		found += fmt.Sprintf(", in a window of %s tokens", humanize.Comma(int64(model.ContextWindow)))
	}
	return found, orCure(err, tryAgain)
}

func (d *doctor) checkReflection() (string, error) {
	if !d.isRemote() {
		return "off on the server that Hypervigilant starts", nil
	}
	reflects, err := d.client.Reflects(d.app.Ctx, d.agent)
	if reflects {
		return "", caution{problem.New("Turn reflection off on that server, or use an agent from `hypervigilant init --create-agent`.",
			"this agent can start reflection subagents, whose shell and file tools run on the server, outside Hypervigilant's guard")}
	}
	return "this agent starts no reflection subagents", orCure(err, askServer)
}
