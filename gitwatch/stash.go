package gitwatch

import (
	"context"
	"slices"
	"strings"
	"time"
)

// ownStashes leaves out those of other checkouts, with which the list is shared.
func (r *Repo) ownStashes(ctx context.Context, steps, stashes []step) ([]step, error) {
	if len(stashes) == 0 {
		return nil, nil
	}
	branch, err := r.Branch(ctx)
	branches := []string{branch}
	for _, s := range steps {
		branches = append(branches, s.leaves())
	}
	return slices.DeleteFunc(stashes, func(stash step) bool {
		// "WIP on BRANCH: ..." or "On BRANCH: ..."
		where, _, _ := strings.Cut(stash.subject, ":")
		name := where[strings.LastIndex(where, " ")+1:]
		return len(stash.parents) < 2 || !strings.HasSuffix(where, "(no branch)") && !slices.Contains(branches, name)
	}), err
}

// stepsBefore counts the steps of HEAD that came before a stash. It reports false if HEAD was never at the stash's commit.
func stepsBefore(stash step, steps []step, head string) (n int, ok bool) {
	follows := func(s step) bool { return s.from == stash.parents[0] && !s.time.Before(stash.time) }
	// The reflog counts whole seconds, so the reset that ends a stash is the better sign.
	ends := func(s step) bool { return follows(s) && s.action() == "reset" && s.time.Sub(stash.time) <= time.Second }
	for _, is := range []func(step) bool{ends, follows} {
		if n := slices.IndexFunc(steps, is); n >= 0 {
			return n, true
		}
	}
	return len(steps), head == stash.parents[0]
}

// addStash records a stash. One of the whole checkout is followed by a reset.
func (h *history) addStash(ctx context.Context, s step, whole bool) error {
	base, err := h.repo.Info(ctx, s.parents[0])
	if err != nil {
		return err
	}
	stash, err := h.repo.Info(ctx, s.to)
	if err != nil {
		return err
	}
	edits, err := h.repo.edits(ctx, base, stash)
	if err != nil {
		return err
	}
	// A third parent holds the untracked files.
	for _, hash := range s.parents[2:] {
		untracked, err := h.repo.Info(ctx, hash)
		if err != nil {
			return err
		}
		added, err := h.repo.edits(ctx, Info{}, untracked)
		if err != nil {
			return err
		}
		edits = append(edits, added...)
	}
	if whole {
		h.add(stashed, edits, &work{edits: edits})
	} else {
		h.add(partly, edits, &work{edits: edits})
		h.subjects = append(h.subjects, "stash: "+s.subject)
	}
	return nil
}
