package engine

import (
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
	"hypervigilant/internal/git"
	"hypervigilant/internal/route"
	"hypervigilant/internal/store"
	"hypervigilant/internal/worktree"
)

// readOnlyKey holds why the last commit's turn could not write to the worktree.
const readOnlyKey = "worktree_read_only"

// inWorktree has turns work on a branch of the agent's own. The turns for one commit share
// a worktree, and so do those for saves: the first prepares it, and the last gives it back.
type inWorktree struct {
	*inPlace

	mu       sync.Mutex                // guards the rest, and is held while git changes the worktree
	worktree *worktree.Worktree        // the one in use, or used last
	files    *intake.Folder            // the project's folder in it
	watched  *worktree.Worktree        // the one for saves; nil until it is needed
	folders  map[string]*intake.Folder // by root, so that each is opened once
	users    int
	unlock   func() // of store.WorktreeLock, while it has users
}

// Together keeps one worktree in use, on one commit, at a time.
func (*inWorktree) Together(a, b *store.Job) bool {
	return a.Commit == b.Commit && a.Branch == b.Branch
}

func (s *inWorktree) pause() (func(), bool) { return s.mu.Unlock, s.mu.TryLock() }

func (s *inWorktree) watch(ctx context.Context) (*intake.Folder, error) {
	// A hook's worker may be creating it too.
	if err := s.store.Locked(ctx, store.WorktreeLock, func() error { return s.useWatched(ctx, "") }); err != nil {
		return nil, err
	}
	s.folder = s.files
	s.say(event.Info, "Edit watched files in: "+s.folder.Root)
	return s.folder, nil
}

// useWatched turns to the worktree for saves. A new one starts at commit, or else at a clean HEAD.
func (s *inWorktree) useWatched(ctx context.Context, commit string) error {
	// Only the owner of the snapshot can be sure that nobody has cleaned it up since.
	if s.watched == nil || s.folder == s.checkout {
		w, err := worktree.Ensure(ctx, s.store, s.project.Config, s.project.Root, commit)
		if err != nil {
			return err
		}
		s.watched = w
	}
	return s.use(ctx, s.watched)
}

func (s *inWorktree) use(ctx context.Context, w *worktree.Worktree) error {
	if s.folders[w.Root] == nil {
		files, err := s.openFolder(ctx, w.Root, w.Branch)
		if err != nil {
			return err
		}
		if s.folders == nil {
			s.folders = map[string]*intake.Folder{}
		}
		s.folders[w.Root] = files
	}
	s.worktree, s.files = w, s.folders[w.Root]
	return nil
}

// Open gives a commit's turn the worktree only where the agent may fix things unasked.
func (s *inWorktree) Open(ctx context.Context, job *store.Job) (deliver.Workspace, error) {
	if job.Trigger == store.Message {
		return s.openForMessage(ctx, job)
	} else if job.Trigger != store.Commit {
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
	w = deliver.Workspace{Guard: s.files.Guard, Base: baseOf(ctx, s.checkout, job), Hold: s.files.Hold, Branch: s.files.Branch}
	if job.Trigger == store.Commit {
		w.Branch = branchOf(job)
	}
	w.Close = func(turn *store.Turn) []event.Event { return s.leave(context.WithoutCancel(ctx), turn, job) }
	return w, nil
}

// prepare commits what killed turns have left, and turns to the job's worktree. For a commit, it moves the agent's branch there.
func (s *inWorktree) prepare(ctx context.Context, job *store.Job) error {
	if s.checkout.Repo == nil {
		return git.ErrNotRepository
	}
	if err := s.commitLeftovers(ctx, s.store, s.checkout.Repo.Repo); err != nil && ctx.Err() == nil {
		s.tell(notCommitted(err))
	}
	if job.Commit == "" {
		return s.useWatched(ctx, "HEAD") // a worker may find saves that a watcher has left in the outbox
	}
	w, err := worktree.ForCommit(ctx, s.store, s.project.Config, s.project.Root, job.Branch, job.Commit)
	if err != nil {
		return err
	}
	if err := s.use(ctx, w); err != nil {
		return err
	}
	return w.MoveTo(ctx, job.Commit)
}

func (s *inWorktree) leave(ctx context.Context, turn *store.Turn, job *store.Job) (remarks []event.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.project.Config.Worktree.AutoCommit {
		remarks = s.commitTurn(ctx, turn, job)
	}
	if err := s.awaitMerge(ctx, turn, job); err != nil {
		remarks = append(remarks, event.Event{Kind: event.Warning, Text: "findings were closed before their fix is merged: " + err.Error()})
	}
	if s.users--; s.users == 0 {
		// Going through the journal now keeps that off the next save's path. The next turn reports a failure.
		_ = s.commitLeftovers(ctx, s.store, s.checkout.Repo.Repo)
		s.unlock()
	}
	return remarks
}
