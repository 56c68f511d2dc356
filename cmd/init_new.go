package cmd

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"hypervigilant/engine/project"
	"hypervigilant/internal/config"
	"hypervigilant/internal/problem"
)

// newDraft is the first configuration of a folder.
type newDraft struct {
	root   string
	choice project.Choice
}

func (c *initCmd) beginNew(app *App, root string, asks bool) (d draft, needsAgent bool, err error) {
	if c.AgentID == "" && !c.CreateAgent && !asks {
		return nil, false, problem.Setup("Pass --agent-id ID or --create-agent, or run init on a terminal to choose.", "init needs an agent")
	}
	if asks {
		err = c.askConnection(app)
	}
	return newDraft{root, project.Choose(app.Ctx, root, c.Include, c.Exclude)}, c.AgentID == "", err
}

func (d newDraft) file(name string, c initCmd) (*config.File, error) {
	defaults := config.Default()
	defaults.Connection = config.Connection{
		Backend: cmp.Or(c.backend(), config.BackendCloud), URL: c.ServerURL,
		AuthTokenEnv: c.AuthTokenEnv, SharedFilesystem: c.SharedFilesystem,
	}
	if defaults.DiffOnly() {
		defaults.Mode = config.ModeReview
	}
	return config.Parse(d.root, name, config.Starter{
		Project: cmp.Or(c.Project, strings.ToValidUTF8(filepath.Base(d.root), "_")), AgentID: c.AgentID, Model: cmp.Or(c.Model, c.agentModel),
		Mode: cmp.Or(c.Mode, defaults.Mode), Routing: cmp.Or(c.Routing, defaults.Routing), Batching: c.Batching,
		StateDir: c.StateDir, Include: d.choice.Include, Exclude: d.choice.Exclude, Connection: defaults.Connection, Worktree: c.Worktree,
	}.TOML())
}

func (d newDraft) config(flags initCmd) (*config.Config, error) {
	file, err := d.file("init", flags)
	if err != nil {
		return nil, err
	}
	return file.Config(nil)
}

func (d newDraft) save(app *App, flags initCmd) error {
	file, err := d.file(filepath.Join(d.root, config.FileName), flags)
	if err == nil {
		err = writeNew(file)
	}
	if err != nil {
		return err
	}
	app.Term.Printf("Wrote %s\n", file.Name())
	for _, reason := range d.choice.Reasons {
		app.Term.Printf("%s\n", reason)
	}
	return nil
}

// writeNew leaves alone a file that has appeared while init asked its questions.
func writeNew(file *config.File) error {
	out, err := os.OpenFile(file.Name(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666) //nolint:gosec // it holds no secret, and is shared like the files beside it
	if err != nil {
		return err
	}
	_, err = out.Write(file.Text())
	return errors.Join(err, out.Close())
}

func (c *initCmd) askConnection(app *App) (err error) {
	if c.backend() == "" {
		choice, err := app.Term.Choose(app.Ctx, "Where does the agent live?", []string{
			"In Letta Cloud (needs " + config.CloudKeyVariable + ")",
			"On this machine (needs a model provider, such as Ollama)",
			"On an App Server that you run",
		})
		if err != nil {
			return err
		}
		c.Backend = []string{config.BackendCloud, config.BackendLocal, config.BackendRemote}[choice]
	}
	if c.backend() != config.BackendRemote {
		return nil
	}
	if c.ServerURL == "" {
		if c.ServerURL, err = app.Term.Line(app.Ctx, "The server's URL", "ws://127.0.0.1:4500"); err != nil {
			return err
		}
	}
	if c.AuthTokenEnv == "" && !config.IsLoopback(c.ServerURL) {
		if c.AuthTokenEnv, err = app.Term.Line(app.Ctx, "The variable that holds its bearer token", "LETTA_APP_SERVER_TOKEN"); err != nil {
			return err
		}
	}
	if !c.SharedFilesystem && c.Mode != config.ModeReview {
		c.SharedFilesystem, err = app.Term.Confirm(app.Ctx, "May the agent read files here, and propose edits?", false)
	}
	return err
}
