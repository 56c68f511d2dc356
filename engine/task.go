package engine

import (
	"context"
	"time"

	"hypervigilant/deliver"
	"hypervigilant/engine/intake"
	"hypervigilant/internal/store"
)

// A Task says what a Run takes in, and when it ends.
type Task struct {
	lasts    bool // it waits for more when everything is delivered, and outlasts any failure
	notifies bool // nobody reads its result
	patience deliver.Patience
	tick     time.Duration // the longest time between steps; 0 leaves them to what happens

	lock  func(context.Context, *store.Store) (release func(), err error)
	begin func(*run, context.Context) error // adds its sources
	check func(*run) error                  // before each step; an error ends it once its turns have
}

var (
	// Watch delivers saves and commits as they come.
	Watch = &Task{lasts: true, notifies: true, lock: asOwner("watch"), begin: (*run).beginWatch, check: carryOn}
	// Once delivers what has changed since the last run.
	Once = &Task{notifies: true, patience: deliver.Brief, lock: asOwner("watch --once"), begin: (*run).beginOnce, check: carryOn}
)

// asOwner is the lock of the tasks that advance the snapshot, of which one runs at a time.
func asOwner(command string) func(context.Context, *store.Store) (func(), error) {
	return func(_ context.Context, st *store.Store) (func(), error) { return st.Own(command) }
}

func noLock(context.Context, *store.Store) (func(), error) { return func() {}, nil }

func carryOn(*run) error { return nil }

// openSaves reads the watched folder, which is the worktree where that is enabled.
func (r *run) openSaves(ctx context.Context, readOnly bool) (*intake.Saves, error) {
	return intake.OpenSaves(ctx, r.intakeOptions(), r.watched, readOnly)
}

// takeFrom puts saves ahead of commits, since an edit is made before it is committed.
func (r *run) takeFrom(saves *intake.Saves) {
	r.sources = append([]intake.Source{saves}, r.sources...)
}

func (r *run) connectPatiently(ctx context.Context) error {
	defer r.progress("Connecting to the agent")()
	return deliver.Patiently(ctx, func() error { return r.runner.Connect(ctx) })
}
