// Package watch joins the sources of changes to the delivery step: `watch`,
// `watch --once`, `scan` and the hook worker are thin loops around one step.
package watch

import (
	"context"
	"slices"

	"hypervigilant/deliver"
	"hypervigilant/gitwatch"
	"hypervigilant/guard"
	"hypervigilant/hooks"
	"hypervigilant/internal/event"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/project"
	"hypervigilant/internal/selection"
	"hypervigilant/internal/store"
	"hypervigilant/internal/worktree"
	"hypervigilant/snapshot"
)

// Options says how a command runs.
type Options struct {
	Poll   bool        // treat the root as a network drive
	DryRun bool        // print each message, and store nothing
	Asker  guard.Asker // nil without a terminal
	Events event.Sink
}

// loop is a project opened for delivery. One goroutine takes its steps.
type loop struct {
	Options
	project   *project.Project
	store     *store.Store
	root      string             // the watched folder: the project's, or its place in the worktree
	worktree  *worktree.Worktree // nil unless enabled
	repo      *gitwatch.Repo     // of root; nil outside a repository
	source    *gitwatch.Repo     // of the project, whose commits are queued; repo, without a worktree
	queue     *hooks.Project     // nil outside a repository
	selection *selection.Selection
	guard     *guard.Guard
	sender    *deliver.Sender
	outbox    *deliver.Outbox
	batcher   *deliver.Batcher
	tree      *snapshot.Tree // nil in the hook worker
	behind    bool           // changes are due whatever the batcher says: found at the start, or not taken after a failure
	afterTurn []event.Event  // said once the turn's own output has ended
	closers   []func()
}

// opener gives a loop its store.
type opener func(*loop, context.Context) error

// run opens the project, calls body, and closes it.
func run(ctx context.Context, p *project.Project, opts Options, openStore opener, body func(*loop) error) error {
	l := &loop{Options: opts, project: p, batcher: deliver.NewBatcher(p.Config.Batching)}
	err := l.open(ctx, openStore)
	if err == nil {
		err = body(l)
	}
	for _, closer := range slices.Backward(l.closers) {
		closer()
	}
	if opts.DryRun {
		return err
	}
	return store.SetAsideIfDamaged(p.StateDir, err)
}

func (l *loop) open(ctx context.Context, openStore opener) error {
	p := l.project
	l.sender = &deliver.Sender{Config: p.Config, AgentKey: p.AgentKey(), Secrets: p.Secrets(), Events: l.Events,
		Paced: true, Workspace: l.workspace}
	if err := openStore(l, ctx); err != nil {
		return err
	}
	l.guardFolder(p.Root)
	l.sender.Store, l.sender.Findings = l.store, finding.NewBook(l.store, "", l.sender.Secrets)
	l.outbox = deliver.NewOutbox(l.sender, l.screen)
	return l.openGit(ctx)
}

// asOwner takes the state folder for a command; a dry run gets a copy instead.
func asOwner(command string) opener {
	return func(l *loop, ctx context.Context) error {
		if l.DryRun {
			return l.openScratch(ctx)
		}
		return l.openToDeliver(ctx, func(st *store.Store) (func(), error) { return st.Own(command) })
	}
}

// openToDeliver finds the backend first, so that a missing key or runtime leaves no state behind.
func (l *loop) openToDeliver(ctx context.Context, claim func(*store.Store) (release func(), err error)) (err error) {
	if l.sender.Backend, err = l.project.Backend(); err != nil {
		return err
	}
	st, err := l.project.OpenStore(ctx)
	if err != nil {
		return err
	}
	l.keep(st)
	release, err := claim(st)
	if err != nil {
		return err
	}
	l.onClose(release)
	l.onClose(l.sender.Backend.Close)
	return nil
}

func (l *loop) openScratch(ctx context.Context) error {
	st, err := l.project.ScratchStore(ctx)
	if err == nil {
		l.keep(st)
	}
	return err
}

func (l *loop) keep(st *store.Store) {
	l.store = st
	l.onClose(func() { _ = st.Close() })
}

func (l *loop) guardFolder(root string) {
	l.root, l.selection = root, l.project.Selection(root)
	l.guard = guard.New(guard.Options{Root: root, StateDir: l.project.StateDir, Config: l.project.Config, Store: l.store,
		Secrets: l.sender.Secrets, Selection: l.selection, Asker: l.Asker, Events: l.Events})
}

func (l *loop) onClose(closer func()) { l.closers = append(l.closers, closer) }

// say masks, as the text may quote what a git hook printed.
func (l *loop) say(kind event.Kind, text string) {
	l.Events(event.Event{Kind: kind, Text: l.sender.Secrets.Mask("", text)})
}

// locked runs work under one of the store's locks.
func (l *loop) locked(ctx context.Context, lock string, work func() error) error {
	unlock, err := l.store.Lock(ctx, lock)
	if err != nil {
		return err
	}
	defer unlock()
	return work()
}
