package cmd

import (
	"bytes"
	"os"
	"slices"
	"strings"

	"hypervigilant/engine/project"
	"hypervigilant/internal/config"
	"hypervigilant/internal/drive"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
)

// beginChange is init in a folder that has a configuration.
func (c *initCmd) beginChange(_ *App, root string, asks bool) (d draft, needsAgent bool, err error) {
	shared, err := config.Read(root, "")
	if err != nil {
		return nil, false, err
	}
	settings := c.settings()
	isBare := len(settings) == 0 && !c.CreateAgent
	needsAgent = c.CreateAgent || isBare && asks
	if isBare && !asks || !c.Force && slices.ContainsFunc(settings, func(s config.Setting) bool { return !config.CanBePersonal(s.Key) }) {
		cure := "Pass --create-agent or --agent-id for an agent of your own, or --force with the flags for the keys to change in it."
		if here, _ := project.Root(c.Path); here != root {
			cure += " `hypervigilant init .` makes this folder a project of its own."
		}
		return nil, false, problem.Setup(cure, "%s already exists", shared.Name())
	}
	p, err := project.At(root, shared)
	if err != nil {
		return nil, false, err
	}
	personal, err := p.Personal()
	if c.Force {
		return sharedDraft{shared, personal}, needsAgent, err
	}
	return personalDraft{p, shared, personal}, needsAgent, err
}

// settings lists the keys that the flags give.
func (c initCmd) settings() (settings []config.Setting) {
	add := func(key string, value any, given bool) {
		if given {
			settings = append(settings, config.Setting{Key: key, Value: value})
		}
	}
	text := func(key, value string) { add(key, value, value != "") }
	text("project", c.Project)
	text("agent_id", c.AgentID)
	text("model", c.Model)
	add("include", c.Include, c.Include != nil)
	add("exclude", c.Exclude, c.Exclude != nil)
	text("mode", c.Mode)
	text("routing", c.Routing)
	text("state_dir", c.StateDir)
	text("connection.backend", c.backend())
	for _, key := range []string{"connection.url", "connection.auth_token_env", "connection.shared_filesystem"} {
		add(key, nil, c.backend() != "" && c.backend() != config.BackendRemote) // no other backend takes them
	}
	text("connection.url", c.ServerURL)
	text("connection.auth_token_env", c.AuthTokenEnv)
	add("connection.shared_filesystem", true, c.SharedFilesystem)
	text("batching.strategy", c.Batching)
	add("worktree.enabled", true, c.Worktree)
	return settings
}

// sharedDraft is the project's configuration, with some keys changed.
type sharedDraft struct{ file, personal *config.File }

func (d sharedDraft) config(flags initCmd) (*config.Config, error) {
	edited, err := d.file.Edited(flags.settings())
	if err != nil {
		return nil, err
	}
	if edited.Value("agent_id") == nil || edited.Value("agent_id") == config.PlaceholderAgent {
		return edited.Config(d.personal) // the team leaves the agent to each person
	}
	return edited.Config(nil)
}

func (d sharedDraft) save(app *App, flags initCmd) error {
	edited, err := d.file.Edited(flags.settings())
	if err == nil {
		err = writeShared(edited)
	}
	if err == nil {
		printChanges(app, d.file, flags.settings())
	}
	return err
}

// writeShared replaces a configuration whole, since a watcher may be reading it. A link stays a link.
func writeShared(file *config.File) error {
	name := drive.RealPath(file.Name())
	info, err := os.Stat(name)
	if err != nil {
		return err
	}
	return store.Replace(name, bytes.NewReader(file.Text()), info.Mode().Perm())
}

// personalDraft is the person's own settings for a project whose configuration stays as it is.
type personalDraft struct {
	project          *project.Project
	shared, personal *config.File
}

// edited starts a personal connection from the shared one, so that one flag changes one key.
// Another server starts afresh: the team's token is not meant for it.
func (d personalDraft) edited(flags initCmd) (*config.File, error) {
	settings := flags.settings()
	isConnection := func(s config.Setting) bool { return strings.HasPrefix(s.Key, "connection.") }
	if slices.ContainsFunc(settings, isConnection) && d.personal.Value("connection") == nil && flags.ServerURL == "" {
		inherited := slices.DeleteFunc(d.shared.Table("connection"), func(s config.Setting) bool {
			return slices.ContainsFunc(settings, func(given config.Setting) bool { return given.Key == s.Key })
		})
		settings = append(settings, inherited...)
	}
	return d.personal.Edited(settings)
}

func (d personalDraft) config(flags initCmd) (*config.Config, error) {
	edited, err := d.edited(flags)
	if err != nil {
		return nil, err
	}
	return d.shared.Config(edited)
}

func (d personalDraft) save(app *App, flags initCmd) error {
	edited, err := d.edited(flags)
	if err == nil {
		err = d.project.SavePersonal(edited)
	}
	if err == nil {
		printChanges(app, d.personal, flags.settings())
		app.Term.Printf("These settings are personal; %s is unchanged.\n", d.shared.Name())
	}
	return err
}

// printChanges names each old value, so that the person can go back to it.
func printChanges(app *App, before *config.File, settings []config.Setting) {
	app.Term.Printf("Wrote %s\n", before.Name())
	for _, s := range settings {
		switch old := before.Value(s.Key); {
		case s.Value != nil:
			app.Term.Printf("  %s = %s%s\n", s.Key, config.Show(s.Value), note(old != nil, "was "+config.Show(old)))
		case old != nil:
			app.Term.Printf("  %s is taken out (was %s)\n", s.Key, config.Show(old))
		}
	}
}
