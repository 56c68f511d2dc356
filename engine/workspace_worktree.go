package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"hypervigilant/deliver"
	"hypervigilant/engine/intake"
	"hypervigilant/gitwatch"
	"hypervigilant/guard"
	"hypervigilant/hooks"
	"hypervigilant/internal/event"
	"hypervigilant/internal/route"
	"hypervigilant/internal/store"
	"hypervigilant/internal/worktree"
)

// readOnlyKey holds why the last commit's turn could not write to the worktree.
const readOnlyKey = "worktree_read_only"

// inWorktree has turns work on the agent's own branch. The turns for one commit share
// the worktree, and so do those for saves: the first prepares it, and the last gives it back.
type inWorktree struct {
	*inPlace

	mu       sync.Mutex // guards the rest, and is held while git changes the worktree
	worktree *worktree.Worktree
	files    *intake.Folder // the project's folder in it
	users    int
	unlock   func() // of store.WorktreeLock, while it has users
}

// Together keeps the worktree on one commit at a time.
func (*inWorktree) Together(a, b *store.Job) bool { return a.Commit == b.Commit }

func (s *inWorktree) pause() (func(), bool) { return s.mu.Unlock, s.mu.TryLock() }

func (s *inWorktree) watch(ctx context.Context) (*intake.Folder, error) {
	// A hook's worker may be creating it too.
	if err := s.store.Locked(ctx, store.WorktreeLock, func() error { return s.ensure(ctx, "") }); err != nil {
		return nil, err
	}
	s.folder = s.files
	s.say(event.Info, "Edit watched files in: "+s.folder.Root)
	return s.folder, nil
}

// ensure finds the worktree. A new one starts at commit, or else at a clean HEAD.
func (s *inWorktree) ensure(ctx context.Context, commit string) error {
	w, err := worktree.Ensure(ctx, s.store, s.project.Config, s.project.Root, commit)
	if err != nil || s.worktree != nil && s.worktree.Root == w.Root {
		return err
	}
	files, err := s.openFolder(ctx, w.Root, w.Branch)
	if err == nil {
		s.worktree, s.files = w, files
	}
	return err
}

// Open gives a commit's turn the worktree only where the agent may fix things unasked.
func (s *inWorktree) Open(ctx context.Context, job *store.Job) (deliver.Workspace, error) {
	if job.Trigger != store.Commit {
		return s.enter(ctx, job)
	}
	if route.IsNamed(job.Route) {
		return s.inPlace.Open(ctx, job)
	}
	policy, _, err := guard.CurrentPolicy(s.store, s.project.Config)
	if err = errors.Join(err, s.store.SetSetting(readOnlyKey, "")); err != nil {
		return deliver.Workspace{}, err
	}
	if policy != guard.Yolo {
		return s.inPlace.Open(ctx, job)
	}
	w, err := s.enter(ctx, job)
	if err == nil || ctx.Err() != nil {
		return w, err
	}
	s.say(event.Warning, fmt.Sprintf("the turn for %s is read-only: %s", gitwatch.Short(job.Commit), hooks.Reason(err)))
	if err := s.store.SetSetting(readOnlyKey, hooks.Reason(err)); err != nil {
		return w, err
	}
	return s.inPlace.Open(ctx, job)
}

func (s *inWorktree) enter(ctx context.Context, job *store.Job) (w deliver.Workspace, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.users == 0 {
		if s.unlock, err = s.store.Lock(ctx, store.WorktreeLock); err != nil {
			return w, err
		}
		if err := s.prepare(ctx, job); err != nil {
			s.unlock()
			return w, err
		}
	}
	s.users++
	w = deliver.Workspace{Guard: s.files.Guard, Hold: s.files.Hold, Skipped: s.skipped}
	if job.Trigger == store.Commit {
		w.Skipped = s.skippedIn(ctx, job.Commit)
	}
	w.Close = func(turn *store.Turn) []event.Event { return s.leave(context.WithoutCancel(ctx), turn, job) }
	return w, nil
}

// prepare commits what a killed turn has left, and puts the agent's branch on the job's commit, if it has one.
func (s *inWorktree) prepare(ctx context.Context, job *store.Job) error {
	// A worker may find saves that a watcher has left in the outbox.
	if job.Commit != "" || s.folder == s.checkout {
		if err := s.ensure(ctx, cmp.Or(job.Commit, "HEAD")); err != nil {
			return err
		}
	}
	if err := s.commitLeftovers(ctx); err != nil || job.Commit == "" {
		return err
	}
	return s.worktree.MoveTo(ctx, job.Commit)
}

func (s *inWorktree) leave(ctx context.Context, turn *store.Turn, job *store.Job) (remarks []event.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.project.Config.Worktree.AutoCommit {
		remarks = s.commitTurn(ctx, turn, job)
	}
	if s.users--; s.users == 0 {
		s.unlock()
	}
	return remarks
}
