package engine

import (
	"context"
	"errors"

	"hypervigilant/deliver"
	"hypervigilant/hooks"
	"hypervigilant/internal/event"
	"hypervigilant/internal/store"
	"hypervigilant/internal/worktree"
)

// openForMessage answers a person about the text that they see. If they edit in a worktree, that is the place.
// Otherwise they work in the checkout, and the agent's branch is first moved to its HEAD, as it is for a commit.
func (s *inWorktree) openForMessage(ctx context.Context, job *store.Job) (w deliver.Workspace, err error) {
	current, err := worktree.Current(s.store)
	if err != nil && !errors.Is(err, worktree.ErrNone) {
		return w, err
	} else if s.checkout.Repo == nil || err == nil && current.Watched {
		return s.enter(ctx, job)
	}
	if deliver.IsGuest(job) {
		return s.inPlace.Open(ctx, job) // it cannot write, so no branch need move
	}
	atHead := *job
	if atHead.Commit, err = s.checkout.Repo.Head(ctx); err != nil {
		return w, err
	}
	if atHead.Branch, err = s.checkout.Repo.Branch(ctx); err != nil {
		return w, err
	}
	if w, err = s.enter(ctx, &atHead); err == nil || ctx.Err() != nil {
		w.Branch = branchOf(&atHead)
		return w, err
	}
	s.say(event.Warning, "this turn is read-only: "+hooks.Reason(err))
	w, err = s.inPlace.Open(ctx, job)
	w.Hold = func() string { return "the worktree cannot be used" }
	return w, err
}
