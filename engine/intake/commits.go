package intake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"hypervigilant/deliver"
	"hypervigilant/gitwatch"
	"hypervigilant/hooks"
	"hypervigilant/internal/event"
	"hypervigilant/internal/store"
)

// Commits is the Source for the commits that the git hook has queued.
type Commits struct {
	Options
	Checkout *Folder
	Queue    *hooks.Project
}

// catchUpRecheck is how soon the reflog is read again while a commit's hook may be yet to run.
const catchUpRecheck = 500 * time.Millisecond

// Take moves the hook's queue to the outbox, with any commits that ran no hook.
func (c *Commits) Take(ctx context.Context) (again time.Time, err error) {
	entries, err := c.Queue.Pending()
	if err != nil || len(entries) == 0 && !c.Queue.Behind() {
		return again, err
	}
	// Catching up takes a process. After a plain commit it waits until that commit's turn has begun.
	catchUp, pause := c.Queue.CatchUp, catchUpRecheck
	if len(entries) == 1 && c.Queue.IsNext(entries[0]) {
		catchUp, pause = func(context.Context) error { return nil }, 0
	}
	// A worker may still be at it when a watcher starts.
	err = c.Store.Locked(ctx, store.QueueLock, func() error {
		missed := catchUp(ctx)
		entries, err := c.Queue.Pending()
		for len(entries) > 0 && err == nil {
			entries, err = c.takeSome(ctx, entries)
		}
		return cmp.Or(err, missed)
	})
	if err == nil && c.Queue.Behind() {
		again = time.Now().Add(pause)
	}
	return again, err
}

// takeSome takes as many entries as one batch holds, and returns the rest. They enter
// the outbox together, so that delivery cannot begin with the first of a long range.
func (c *Commits) takeSome(ctx context.Context, entries []hooks.Entry) (rest []hooks.Entry, err error) {
	var deliveries []gitwatch.Delivery
	patches := map[string]string{} // of these deliveries, which the store does not know yet
	seen := func(patchID string) (string, error) {
		commit, err := c.Store.PatchCommit(patchID)
		return cmp.Or(patches[patchID], commit), err
	}
	var failure error
	for size := int64(0); len(deliveries) < len(entries) && !isFull(size); {
		var d gitwatch.Delivery
		if d, failure = c.resolve(ctx, entries[len(deliveries)], seen); failure != nil {
			break
		}
		deliveries, patches[d.PatchID], size = append(deliveries, d), d.Commit, size+textSize(d.Changes)
	}
	if len(deliveries) == 0 {
		return nil, failure
	}
	// The entries are removed next, so a power cut must not take this back.
	if err := c.Store.UpdateDurably(func(tx *store.Tx) error { return c.enqueue(tx, deliveries) }); err != nil {
		return nil, err
	}
	for _, entry := range entries[:len(deliveries)] {
		if err := c.Queue.Remove(entry); err != nil {
			return nil, err
		}
	}
	return entries[len(deliveries):], failure
}

// resolve reads an entry's commit, and moves findings along with it. One that can never be read gives an empty delivery.
func (c *Commits) resolve(ctx context.Context, entry hooks.Entry, seen gitwatch.Seen) (d gitwatch.Delivery, err error) {
	if err := GitBusy(c.Checkout.Hold()); err != nil {
		return d, err
	}
	if entry.Damaged {
		c.Events(event.Event{Kind: event.Warning, Text: "a commit cannot be reviewed, because its queue entry is damaged"})
		return d, nil
	}
	d, err = c.Checkout.Repo.Resolve(ctx, entry.Queued, c.filter(c.Checkout), seen)
	switch {
	case errors.Is(err, gitwatch.ErrMissing):
		c.Events(event.Event{Kind: event.Warning, Text: fmt.Sprintf("commit %s cannot be reviewed: %v", gitwatch.Short(entry.Commit), err)})
		return gitwatch.Delivery{}, nil
	case err != nil:
		return d, err
	case d.Header == "" && len(d.Skipped) > 0:
		c.Events(event.Event{Kind: event.Info, Text: fmt.Sprintf("Nothing to review in %s. %s", gitwatch.Short(d.Commit), deliver.DescribeSkipped(d.Skipped))})
	}
	d.Skipped = deliver.LeftOut(ctx, c.Checkout.Guard.Access(), d.Skipped, d.Unselected)
	return d, c.follow(ctx, entry.Queued, d.Changes)
}

func (c *Commits) enqueue(tx *store.Tx, deliveries []gitwatch.Delivery) error {
	branches := map[string]bool{}
	for _, d := range deliveries {
		if d.PatchID != "" {
			if err := tx.RememberPatch(d.PatchID, d.Commit); err != nil {
				return err
			}
		}
		if d.Header == "" {
			continue
		}
		branches[d.Branch] = true
		job := store.Job{Trigger: store.Commit, Commit: d.Commit, Branch: d.Branch, Note: strings.TrimSpace(d.Header), LeftOut: d.Skipped, Changes: d.Changes}
		if err := deliver.Enqueue(tx, c.Config, job); err != nil {
			return err
		}
	}
	for _, branch := range slices.Sorted(maps.Keys(branches)) {
		if err := gatherRanges(tx, branch); err != nil {
			return err
		}
	}
	return nil
}
