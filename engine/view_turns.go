package engine

import (
	"context"
	"errors"
	"slices"

	"hypervigilant/gitwatch"
	"hypervigilant/internal/change"
	"hypervigilant/internal/event"
	"hypervigilant/internal/store"
	"hypervigilant/internal/worktree"
)

// TurnDetail is what the history's entry for a turn leaves out.
type TurnDetail struct {
	Edits      []FileChange // the agent's, for as long as the journal keeps them
	Undone     bool
	ReplySoFar string // of an unfinished turn
}

// TurnDetails has an entry for each of the turns.
func (e *Engine) TurnDetails(ctx context.Context, turns []store.Turn) (details []TurnDetail, err error) {
	details = make([]TurnDetail, len(turns))
	return details, e.viewing(ctx, func(v *viewer) error {
		for i, turn := range turns {
			writes, err := v.store.WritesOf(turn.ID)
			if err == nil && len(writes) > 0 {
				details[i].Undone = !slices.ContainsFunc(writes, func(w store.Write) bool { return !w.Undone })
				details[i].Edits, err = v.show(ctx, withWrites(nil, writes))
			}
			if err == nil && turn.Outcome == store.Unfinished {
				details[i].ReplySoFar, err = v.replySoFar(turn.ID)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// withWrites returns changes as the writes have carried them on, with one for each file.
func withWrites(changes []change.Change, writes []store.Write) []change.Change {
	changes = slices.Clone(changes)
	for _, w := range writes {
		if i := slices.IndexFunc(changes, func(c change.Change) bool { return c.Path == w.Path }); i >= 0 {
			changes[i].New = w.After
		} else {
			changes = append(changes, change.Change{Path: w.Path, Old: w.Before, New: w.After})
		}
	}
	return changes
}

func (v *viewer) replySoFar(turn int64) (reply string, _ error) {
	events, err := v.store.EventsAfter(0)
	for _, ev := range events {
		if ev.Kind == event.Reply && ev.Turn == turn {
			reply += ev.Text
		}
	}
	return reply, err
}

// CommitChanges is what a commit changed. It is empty for one that git has pruned.
func (e *Engine) CommitChanges(ctx context.Context, hash string) (changes []FileChange, err error) {
	err = e.viewing(ctx, func(v *viewer) (err error) {
		if v.checkout.Repo != nil {
			changes, err = v.showCommit(ctx, hash)
		}
		return err
	})
	if errors.Is(err, gitwatch.ErrMissing) {
		err = nil
	}
	return changes, err
}

// Unmerged is the agent's commits that MergeWorktree would bring, oldest first.
func (e *Engine) Unmerged(ctx context.Context) ([]worktree.Own, error) {
	if repo, err := e.repository(); repo == nil {
		return nil, err
	}
	result, err := e.WorktreeStatus(ctx)
	if errors.Is(err, worktree.ErrNone) || errors.Is(err, worktree.ErrNoneHere) {
		err = nil
	}
	return result.Status.Unmerged, err
}
