package cmd

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"hypervigilant/internal/config"
	"hypervigilant/internal/display"
	"hypervigilant/internal/git"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/project"
	"hypervigilant/snapshot"
)

type initCmd struct {
	Path string `arg:"" optional:"" default:"." predictor:"dir" help:"The project root."`

	AgentID          string   `name:"agent-id" xor:"agent" placeholder:"ID" help:"Use this agent."`
	CreateAgent      bool     `xor:"agent" help:"Create an agent for the project."`
	Model            string   `placeholder:"HANDLE" help:"The model for the project's conversations, and for a new agent."`
	Backend          string   `enum:",cloud,local,remote" default:"" placeholder:"NAME" help:"Where the agent lives: cloud (the default), local or remote."`
	ServerURL        string   `name:"server-url" placeholder:"URL" help:"The address of a remote App Server."`
	AuthTokenEnv     string   `placeholder:"NAME" help:"The variable that holds a remote server's bearer token."`
	SharedFilesystem bool     `help:"Let a remote agent use file tools."`
	Project          string   `placeholder:"NAME" help:"The project's name. The default is the folder's."`
	Include          []string `sep:"none" placeholder:"GLOB" help:"Watch these files instead of Markdown and text. Repeat for more."`
	Exclude          []string `sep:"none" placeholder:"GLOB" help:"Leave out these files instead of node_modules. Repeat for more."`
	Mode             string   `enum:",edit,review" default:"" placeholder:"MODE" help:"edit asks before each write; review never writes."`
	Routing          string   `enum:",project,per-file" default:"" placeholder:"KIND" help:"One conversation for the project, or one per-file."`
	Batching         string   `enum:",debounce,fixed-window,immediate" default:"" placeholder:"STRATEGY" help:"debounce, fixed-window or immediate."`
	StateDir         string   `placeholder:"DIR" predictor:"dir" help:"Keep snapshots and history here."`
	Worktree         bool     `help:"Have the agent work on a branch of its own, in a linked git worktree."`
	NonInteractive   bool     `help:"Ask nothing, even on a terminal."`
	Force            bool     `help:"Replace the configuration that is there."`
}

func (initCmd) Help() string {
	return examples(
		"init ~/notes",
		"init --backend local --create-agent --include '**/*.go'",
		"init --non-interactive --agent-id agent-xxx --server-url ws://127.0.0.1:4500")
}

// loadOrInit is load, but offers init to a person whose folder has no configuration.
func (a projectArg) loadOrInit(app *App) (*project.Project, error) {
	p, err := a.load(app)
	if !errors.Is(err, config.ErrNotFound) || !app.Term.Interactive() {
		return p, err
	}
	yes, askErr := app.Term.Confirm(app.Ctx, "This folder has no "+config.FileName+". Set it up now?", true)
	if !yes || askErr != nil {
		return nil, cmp.Or(askErr, err)
	}
	if _, err := (initCmd{Path: a.Path}).create(app); err != nil {
		return nil, err
	}
	return a.load(app)
}

func (c initCmd) Run(app *App) error {
	p, err := c.create(app)
	if err != nil {
		return err
	}
	if _, err := p.Config.Credential(p.Root); err != nil {
		app.Term.Warnf("%v. %s", err, problem.Cure(err))
	}
	app.Term.Printf("Next, in that folder: `%s watch` sends each save from now on, and `%[1]s doctor` checks the setup.\n", program)
	return nil
}

// create checks everything before it creates an agent, and writes the file last.
func (c initCmd) create(app *App) (*project.Project, error) {
	root, err := project.Root(c.Path)
	if err != nil {
		return nil, err
	}
	asks := app.Term.Interactive() && !c.NonInteractive
	if err := c.checkStart(root, asks); err != nil {
		return nil, err
	}
	if asks {
		if err := c.askConnection(app); err != nil {
			return nil, err
		}
		if err := c.askGlobs(app, root); err != nil {
			return nil, err
		}
	}
	cfg, err := c.check(root)
	if err != nil {
		return nil, err
	}
	if c.AgentID == "" {
		if err := c.settleAgent(app, &project.Project{Root: root, Config: cfg}, asks); err != nil {
			return nil, err
		}
	}
	return c.write(app, root)
}

func (c initCmd) checkStart(root string, asks bool) error {
	if file := config.Find(root); file != "" && !c.Force {
		return problem.Setup("Edit it, or pass --force to replace it.", "%s already exists", file)
	}
	if c.AgentID == "" && !c.CreateAgent && !asks {
		return problem.Setup("Pass --agent-id ID or --create-agent, or run init on a terminal to choose.", "init needs an agent")
	}
	if c.Worktree {
		if _, err := git.Find(root); err != nil {
			return problem.Setup("Install git, run `git init` and commit, or leave out --worktree.", "--worktree: %w", err)
		}
	}
	return nil
}

// check loads the file that would be written, with a stand-in for an agent that is yet to be settled.
func (c initCmd) check(root string) (*config.Config, error) {
	c.AgentID = cmp.Or(c.AgentID, "agent")
	file, err := config.Parse(root, "init", c.starter(root).TOML())
	if err != nil {
		return nil, err
	}
	return file.Config(nil)
}

func (c initCmd) backend() string {
	if c.ServerURL != "" {
		return cmp.Or(c.Backend, config.BackendRemote)
	}
	return c.Backend
}

func (c initCmd) starter(root string) config.Starter {
	defaults := config.Default()
	defaults.Connection = config.Connection{
		Backend: cmp.Or(c.backend(), config.BackendCloud), URL: c.ServerURL,
		AuthTokenEnv: c.AuthTokenEnv, SharedFilesystem: c.SharedFilesystem,
	}
	if defaults.DiffOnly() {
		defaults.Mode = config.ModeReview
	}
	if c.Include == nil {
		c.Include = defaults.Include.Patterns()
	}
	return config.Starter{
		Project: cmp.Or(c.Project, strings.ToValidUTF8(filepath.Base(root), "_")), AgentID: c.AgentID, Model: c.Model,
		Mode: cmp.Or(c.Mode, defaults.Mode), Routing: cmp.Or(c.Routing, defaults.Routing), Batching: c.Batching,
		StateDir: c.StateDir, Include: c.Include, Exclude: c.Exclude, Connection: defaults.Connection, Worktree: c.Worktree,
	}
}

func (c initCmd) write(app *App, root string) (*project.Project, error) {
	file := filepath.Join(root, config.FileName)
	if err := os.WriteFile(file, c.starter(root).TOML(), 0o666); err != nil { //nolint:gosec // it holds no secret, and is shared like the files beside it
		return nil, problem.New("Make the folder writable, then run init again with --agent-id "+c.AgentID+".", "cannot write the configuration: %w", err)
	}
	p, err := project.Load(root, "")
	if err != nil {
		return nil, err
	}
	app.Term.Printf("Wrote %s\n", file)
	if p.Config.DiffOnly() {
		app.Term.Printf("The agent gets diffs only; shared_filesystem = true would let it read and edit files.\n")
	}
	selected, err := countSelected(app, p)
	if err != nil {
		return nil, err
	}
	app.Term.Printf("%s selected by %s\n", display.Count(selected, "file"), strings.Join(p.Config.Include.Patterns(), ", "))
	return p, nil
}

// countSelected stores nothing: the baseline is for the first watch or scan to take.
func countSelected(app *App, p *project.Project) (int, error) {
	st, err := p.ReadStore(app.Ctx)
	if err != nil {
		return 0, err
	}
	defer st.Close()
	tree, err := snapshot.Open(st, snapshot.Options{
		Root: p.Root, Selection: p.Selection(p.Root), MaxFileSize: p.Config.MaxFileSizeBytes,
		Network: p.Network, ReadOnly: true, Events: app.Term.Events(false),
	})
	if err != nil {
		return 0, err
	}
	app.Term.Progress("Counting files")
	defer app.Term.Progress("")
	err = tree.Sweep(app.Ctx)
	return tree.Summary().Files(), err
}
