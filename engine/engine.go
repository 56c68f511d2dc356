// Package engine is the one handle for a project. Each use case is written here once, and the
// command line, the page, the editor and the coding agent only call it and show the result.
//
// Run is the middle of the program. One goroutine takes changes in (package intake) and starts
// turns (package deliver); the turns run beside it. The two halves meet only in the store, so a
// kill at any point loses nothing. Start with run.go.
//
// The other methods open the store for as long as they take, and work beside a Run in any process.
package engine

import (
	"context"
	"sync/atomic"

	"hypervigilant/engine/project"
	"hypervigilant/guard"
	"hypervigilant/internal/backend"
	"hypervigilant/internal/event"
	"hypervigilant/internal/notify"
	"hypervigilant/internal/store"
)

// Options says how the engine reaches the person.
type Options struct {
	Events event.Sink
	Asker  guard.Asker // nil without a terminal
	Poll   bool        // treat the root as a network drive
	DryRun bool        // show each message, contact nobody and store nothing

	Servers    *backend.Pool // shared with other engines; with nil, a run owns its server
	Background bool          // it is part of the service, so it notifies the desktop by default and rests more deeply
}

// Engine is safe for concurrent use.
type Engine struct {
	opts      Options
	guest     bool // it serves a Guest
	project   atomic.Pointer[project.Project]
	woken     chan struct{}
	recorder  recorder
	sequence  atomic.Int64
	withheld  atomic.Pointer[string] // what tellWithheld saw last
	untrusted atomic.Pointer[string] // the check command that checker told of last
	obstacle  atomic.Pointer[error]
	notifier  atomic.Pointer[notify.Notifier] // of the Run that delivers unattended
}

// New opens nothing yet.
func New(p *project.Project, opts Options) *Engine {
	e := &Engine{opts: opts, woken: make(chan struct{}, 1)}
	e.project.Store(p)
	return e
}

// Project is the project under the configuration that is in force.
func (e *Engine) Project() *project.Project { return e.project.Load() }

// reading calls use with the store opened so that nothing on disk changes.
func (e *Engine) reading(ctx context.Context, use func(*store.Store) error) error {
	return e.withStore(ctx, e.Project().ReadStore, use)
}

// writing calls use with the store opened for changes.
func (e *Engine) writing(ctx context.Context, use func(*store.Store) error) error {
	return e.withStore(ctx, e.Project().OpenStore, use)
}

func (e *Engine) withStore(ctx context.Context, open func(context.Context) (*store.Store, error), use func(*store.Store) error) error {
	st, err := open(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = st.Close() }()
	return store.ExplainDatabase(st.Dir(), use(st))
}
