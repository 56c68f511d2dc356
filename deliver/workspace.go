package deliver

import (
	"context"
	"io/fs"

	"hypervigilant/guard"
	"hypervigilant/internal/event"
	"hypervigilant/internal/store"
)

// Workspaces says where each job's turn reads and writes. Its methods are safe for concurrent use.
type Workspaces interface {
	// Screen takes from a job what has been closed to the agent while it waited.
	Screen(ctx context.Context, job *store.Job) error
	// Together reports whether the turns of two jobs may run side by side.
	Together(a, b *store.Job) bool
	// Open prepares for one attempt at a job.
	Open(ctx context.Context, job *store.Job) (Workspace, error)
}

// Workspace is where the agent works during one attempt.
type Workspace struct {
	Guard *guard.Guard
	Files fs.FS // a commit's tree, which cannot be written; nil for the guard's folder
	// Base returns the tree to read a file from that says how to review: conventions, and .gitattributes.
	Base func(path string) fs.FS
	// Branch is the one whose files these are, as findings know it; "" outside git.
	Branch string
	Hold   func() string // why writes must wait, or ""; may be nil
	// Close, unless nil, is called when the turn has ended and before the job is acknowledged.
	// What it returns is told after the turn's own output.
	Close func(*store.Turn) []event.Event
}
