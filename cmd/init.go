package cmd

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"hypervigilant/engine"
	"hypervigilant/engine/project"
	"hypervigilant/hooks"
	"hypervigilant/internal/config"
	"hypervigilant/internal/display"
	"hypervigilant/internal/git"
	"hypervigilant/internal/problem"
)

type initCmd struct {
	Path string `arg:"" optional:"" predictor:"dir" help:"The project root. The default is the project that this folder is in, or else this folder."`

	AgentID          string   `name:"agent-id" xor:"agent" placeholder:"ID" help:"Use this agent."`
	CreateAgent      bool     `xor:"agent" help:"Create an agent for the project."`
	Model            string   `placeholder:"HANDLE" help:"The model for the project's conversations, and for a new agent."`
	Backend          string   `enum:",cloud,local,remote" default:"" placeholder:"NAME" help:"Where the agent lives: cloud (the default), local or remote."`
	ServerURL        string   `name:"server-url" placeholder:"URL" help:"The address of a remote App Server."`
	AuthTokenEnv     string   `placeholder:"NAME" help:"The variable that holds a remote server's bearer token."`
	SharedFilesystem bool     `help:"Let a remote agent use file tools."`
	Project          string   `placeholder:"NAME" help:"The project's name. The default is the folder's."`
	Include          []string `sep:"none" placeholder:"GLOB" help:"Watch these files instead of those that suit the folder. Repeat for more."`
	Exclude          []string `sep:"none" placeholder:"GLOB" help:"Leave out these files instead of node_modules. Repeat for more."`
	Mode             string   `enum:",edit,review" default:"" placeholder:"MODE" help:"edit asks before each write; review never writes."`
	Routing          string   `enum:",project,per-file" default:"" placeholder:"KIND" help:"One conversation for the project, or one per-file."`
	Batching         string   `enum:",debounce,fixed-window,immediate" default:"" placeholder:"STRATEGY" help:"debounce, fixed-window or immediate."`
	StateDir         string   `placeholder:"DIR" predictor:"dir" help:"Keep snapshots and history here."`
	Worktree         bool     `help:"Have the agent work on a branch of its own, in a linked git worktree."`
	NonInteractive   bool     `help:"Ask nothing, even on a terminal."`
	Force            bool     `help:"Change the keys given in the configuration that is there. All else in it stays."`

	agentModel string // that of the agent which init has created
}

func (initCmd) Help() string {
	return "Where there is a configuration, the agent, model and connection that you give become your personal settings,\n" +
		"and the shared file is left alone.\n\n" + examples(
		"init ~/notes",
		"init --backend local --create-agent --include '**/*.go'",
		"init --non-interactive --agent-id agent-xxx --server-url ws://127.0.0.1:4500",
		"init --force --mode review")
}

// draft is the file that init will write: a new configuration, a changed one, or personal settings.
type draft interface {
	// config checks the file as the flags would make it.
	config(flags initCmd) (*config.Config, error)
	// save writes it, and says so.
	save(app *App, flags initCmd) error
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
	if _, err := (initCmd{Path: a.Path}).setUp(app); err != nil {
		return nil, err
	}
	return a.load(app)
}

func (c initCmd) Run(app *App) error {
	p, err := c.setUp(app)
	if err != nil {
		return err
	}
	if _, err := p.Config.Credential(p.Root); err != nil {
		app.warn(err)
	}
	app.Term.Printf("Next, in that folder: `%s watch` sends each save from now on, and `%[1]s doctor` checks the setup.\n", program)
	if queue, err := hooks.Find(p.Root, p.Config.File); err == nil && !queue.Installed() {
		app.Term.Printf("To have each commit reviewed, run `%s hooks install`.\n", program)
	}
	return nil
}

// setUp checks everything before it creates an agent, and writes the file last.
func (c initCmd) setUp(app *App) (*project.Project, error) {
	root, err := project.Locate(c.Path, "")
	if err != nil {
		return nil, err
	}
	if c.Worktree {
		if _, err := git.Find(root); err != nil {
			return nil, problem.Setup("Install git, run `git init` and commit, or leave out --worktree.", "--worktree: %w", err)
		}
	}
	asks := app.Term.Interactive() && !c.NonInteractive
	begin := c.beginChange
	if config.Find(root) == "" {
		begin = c.beginNew
	}
	d, needsAgent, err := begin(app, root, asks)
	if err != nil {
		return nil, err
	}
	trial := c
	if needsAgent {
		trial.AgentID = "agent" // stands for the one that is yet to be picked or created
	}
	cfg, err := d.config(trial)
	if err == nil && needsAgent {
		err = c.chooseAgent(app, &project.Project{Root: root, Config: cfg}, asks)
	}
	if err != nil {
		return nil, err
	}
	again := "run init again" + note(needsAgent, "with --agent-id "+c.AgentID) + "."
	if err := d.save(app, c); errors.Is(err, fs.ErrExist) {
		return nil, problem.New("It was made meanwhile, and is left as it is. To change it, "+again, "%w", err)
	} else if err != nil {
		return nil, orCure(err, "Make its folder writable, then "+again)
	}
	_, isPersonal := d.(personalDraft)
	p, err := c.summarize(app, root, !isPersonal)
	if err != nil || !needsAgent {
		return p, err
	}
	return p, tryModel(app, p)
}

func (c initCmd) backend() string {
	if c.ServerURL != "" {
		return cmp.Or(c.Backend, config.BackendRemote)
	}
	return c.Backend
}

func (c initCmd) summarize(app *App, root string, isShared bool) (*project.Project, error) {
	p, err := project.Load(root, "")
	if err != nil {
		return nil, err
	}
	isHidden := func(s config.Setting) bool {
		top, _, _ := strings.Cut(s.Key, ".")
		return slices.Contains(p.Config.Personal, top)
	}
	if isShared && slices.ContainsFunc(c.settings(), isHidden) {
		app.Term.Warnf("for you, %s still overrides %s", p.PersonalFile(), strings.Join(p.Config.Personal, ", "))
	}
	if p.Config.DiffOnly() {
		app.Term.Printf("The agent gets diffs only; shared_filesystem = true would let it read and edit files.\n")
	}
	selected, err := engine.New(p, app.engineOptions(false)).CountSelected(app.Ctx)
	if err != nil {
		return nil, err
	}
	app.Term.Printf("%s selected by %s\n", display.Count(selected, "file"), strings.Join(p.Config.Include.Patterns(), ", "))
	return p, nil
}
