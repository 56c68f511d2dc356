package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"hypervigilant/deliver"
	"hypervigilant/engine/intake"
	"hypervigilant/engine/project"
	"hypervigilant/gitwatch"
	"hypervigilant/guard"
	"hypervigilant/internal/config"
	"hypervigilant/internal/event"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/git"
	"hypervigilant/internal/secret"
	"hypervigilant/internal/store"
)

// parts is a project opened under one configuration. Runs, reviews and `status` are built from it.
type parts struct {
	*Engine
	project  *project.Project
	store    *store.Store
	secrets  *secret.Filter
	findings *finding.Tracker
	closers  []func()
}

func (e *Engine) partsOf(st *store.Store) *parts {
	p := &parts{Engine: e, project: e.Project(), store: st}
	p.secrets = p.project.Secrets()
	p.findings = finding.NewTracker(st, "", p.secrets)
	return p
}

func (p *parts) onClose(closer func()) { p.closers = append(p.closers, closer) }

func (p *parts) close() {
	for _, closer := range slices.Backward(p.closers) {
		closer()
	}
}

// withRunner calls use with a runner for the real agent, or for a dry run. The caller gives it its workspaces.
func (e *Engine) withRunner(ctx context.Context, use func(*parts, *deliver.Runner) error) error {
	e.tellWithheld()
	project, cfg := e.Project(), e.Project().Config
	runner := &deliver.Runner{Config: cfg, Events: e.emit, ForGuest: e.guest, CheckConfig: func(context.Context) error { return nil }}
	open := project.OpenStore
	if e.opts.DryRun {
		open, runner.Agent, runner.Limits = project.ScratchStore, deliver.DryAgent{Events: e.emit}, config.Limits{ParallelTurns: 1}
	} else {
		// The backend comes first, so that a missing key or runtime leaves no state behind.
		server, err := project.Backend()
		if err != nil {
			return err
		}
		server.Share(e.opts.Servers)
		runner.Agent, runner.Limits = deliver.NewLettaAgent(server, cfg.AgentID, cfg.Model), cfg.Limits
	}
	return e.withStore(ctx, open, func(st *store.Store) error {
		p := e.partsOf(st)
		defer e.recorder.recordTo(st)()
		defer p.close()
		defer runner.Agent.Close()
		runner.Store, runner.Secrets, runner.Findings = st, p.secrets, p.findings
		runner.Conversations = deliver.StoredConversations{Store: st, Project: cfg.Project, AgentKey: project.AgentKey()}
		err := use(p, runner)
		if _, changed := errors.AsType[*changedError](err); changed {
			return cmp.Or(project.RescueState(st), err)
		}
		return err
	})
}

// openFolder opens the project's files at root. The branch is the worktree's, or "" for the checkout.
func (p *parts) openFolder(ctx context.Context, root, branch string) (*intake.Folder, error) {
	repo, err := gitwatch.Open(ctx, root)
	if git.IsAbsent(err) && branch == "" {
		return p.folderIn(nil, root, branch), nil
	} else if err != nil {
		return nil, err
	}
	p.onClose(repo.Close)
	return p.folderIn(repo, root, branch), nil
}

// folderIn is openFolder for a repository that is open already, or nil.
func (p *parts) folderIn(repo *gitwatch.Repo, root, branch string) *intake.Folder {
	f := &intake.Folder{Root: root, Branch: branch, Repo: repo, Network: p.opts.Poll || p.project.Network, Selection: p.project.Selection(root)}
	if repo != nil {
		f.Selection.In(repo.Repo)
	}
	f.Guard = guard.New(guard.Options{Root: root, Config: p.project.Config, Store: p.store,
		Secrets: p.secrets, Selection: f.Selection, Asker: p.opts.Asker, Events: p.emit,
		BeforeWrite: func(ctx context.Context) error { return f.AwaitCommit(ctx, p.emit) }})
	return f
}

func (p *parts) intakeOptions() intake.Options {
	return intake.Options{Config: p.project.Config, Store: p.store, Findings: p.findings, Events: p.tell, Background: p.opts.Background}
}

// tell masks an event's text, which may quote a file's name or what a git hook printed.
func (p *parts) tell(e event.Event) {
	e.Text = p.secrets.Mask("", e.Text)
	p.emit(e)
}

func (p *parts) say(kind event.Kind, text string) { p.tell(event.Event{Kind: kind, Text: text}) }
