package engine

import (
	"cmp"
	"context"
	"embed"
	"errors"

	"hypervigilant/deliver"
	"hypervigilant/engine/intake"
	"hypervigilant/gitwatch"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/store"
	"hypervigilant/internal/worktree"
)

// workspaces says where a run's turns work: in the folder itself, or in the worktree.
type workspaces interface {
	deliver.Workspaces
	// watch returns the folder whose saves are delivered.
	watch(ctx context.Context) (*intake.Folder, error)
	// pause keeps turns from running git in that folder, so that it can be read. It fails while one does.
	pause() (resume func(), ok bool)
}

func (p *parts) newWorkspaces(checkout *intake.Folder) workspaces {
	plain := &inPlace{parts: p, checkout: checkout, folder: checkout}
	if p.project.Config.Worktree.Enabled && !p.opts.DryRun {
		return &inWorktree{inPlace: plain}
	}
	return plain
}

// inPlace has the turn for a save work in the watched folder. A commit's turn only reads, from the commit's tree.
type inPlace struct {
	*parts
	checkout, folder *intake.Folder
}

// watch lets a dry run look at a worktree that exists, and creates none.
func (s *inPlace) watch(ctx context.Context) (*intake.Folder, error) {
	if !s.project.Config.Worktree.Enabled {
		return s.folder, nil
	}
	w, err := worktree.Current(s.store)
	if errors.Is(err, worktree.ErrNone) {
		return s.folder, nil
	} else if err == nil {
		s.folder, err = s.openFolder(ctx, w.Root, w.Branch)
	}
	return s.folder, err
}

func (*inPlace) pause() (func(), bool) { return func() {}, true }

func (*inPlace) Together(_, _ *store.Job) bool { return true }

// Screen drops the files that were closed while their job waited.
func (s *inPlace) Screen(ctx context.Context, job *store.Job) error {
	kept, err := s.folder.Guard.Access().Screen(ctx, job.Changes, job.Trigger == store.Commit)
	if err == nil {
		job.Changes = kept
	}
	return err
}

func (s *inPlace) Open(ctx context.Context, job *store.Job) (w deliver.Workspace, err error) {
	if job.Trigger != store.Commit {
		tree, err := s.folder.Tree(ctx)
		return deliver.Workspace{Guard: s.folder.Guard, Base: baseOf(ctx, s.checkout, job), Hold: s.folder.Hold, Branch: tree.Branch}, err
	}
	// Only the patch is left of a commit that git has pruned while it waited, or whose repository is gone.
	w = deliver.Workspace{Guard: s.checkout.Guard, Files: embed.FS{}, Base: baseOf(ctx, s.checkout, job), Branch: branchOf(job)}
	if s.checkout.Repo == nil {
		return w, nil
	}
	tree, err := s.checkout.Repo.Tree(ctx, job.Commit)
	if errors.Is(err, gitwatch.ErrMissing) {
		return w, nil
	}
	w.Files = tree
	return w, err
}

// branchOf is a commit's branch, as findings know it.
func branchOf(job *store.Job) string { return cmp.Or(job.Branch, finding.Detached) }
