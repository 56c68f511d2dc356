// Package guard is the agent's only way to a project's files.
//
// A Guard makes the Tools of each message. Reads go through a view, which follows no link and shows
// only what the selection package finds open. A write is planned, approved, planned again, journalled,
// and then swapped into place in a way that yields to a person's save. Undo reverts a turn from the journal.
package guard

import (
	"context"
	"sync"

	"hypervigilant/internal/config"
	"hypervigilant/internal/event"
	"hypervigilant/internal/secret"
	"hypervigilant/internal/selection"
	"hypervigilant/internal/store"
	"hypervigilant/internal/tool"
)

// Asker puts a question to the person and waits for the answer.
type Asker interface {
	Ask(ctx context.Context, question, patch string) (tool.Answer, error)
}

// Options describes the folder that a Guard protects.
type Options struct {
	Root      string // absolute
	Config    *config.Config
	Store     *store.Store
	Secrets   *secret.Filter
	Selection *selection.Selection
	Asker     Asker // nil when there is no terminal
	Events    event.Sink
	// BeforeWrite, unless nil, may hold a write up. It is called before the file is read.
	BeforeWrite func(context.Context) error
}

// Guard protects one folder. It is safe for concurrent use.
type Guard struct {
	opts       Options
	writer     writer
	access     *selection.Access
	noTerminal sync.Once
	toldOfOpen sync.Once
}

// New changes no file and runs no process.
func New(opts Options) *Guard {
	g := &Guard{opts: opts, writer: writer{opts.Store, opts.Events}}
	g.access = opts.Selection.Access(opts.Store)
	return g
}

// Recover completes or takes back the writes that a kill interrupted. The caller holds store.WritesLock.
func (g *Guard) Recover() error { return g.writer.recover() }

// Access says which of the folder's files are closed.
func (g *Guard) Access() *selection.Access { return g.access }

// Root is the folder that g protects.
func (g *Guard) Root() string { return g.opts.Root }
