package intake

import (
	"context"
	"errors"
	"fmt"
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

// Take moves the hook's queue to the outbox.
func (c *Commits) Take(ctx context.Context) (never time.Time, err error) {
	if entries, err := c.Queue.Pending(); err != nil || len(entries) == 0 {
		return never, err
	}
	// A worker may still be at it when a watcher starts.
	return never, c.Store.Locked(ctx, store.QueueLock, func() error {
		entries, err := c.Queue.Pending()
		for _, entry := range entries {
			if err := c.take(ctx, entry); err != nil {
				return err
			}
		}
		return err
	})
}

func (c *Commits) take(ctx context.Context, entry hooks.Entry) error {
	if err := GitBusy(c.Checkout.Hold()); err != nil {
		return err
	}
	if err := c.enqueue(ctx, entry); errors.Is(err, gitwatch.ErrMissing) {
		c.Events(event.Event{Kind: event.Warning, Text: fmt.Sprintf("commit %s cannot be reviewed: %v", gitwatch.Short(entry.Commit), err)})
	} else if err != nil {
		return err
	}
	return c.Queue.Remove(entry)
}

func (c *Commits) enqueue(ctx context.Context, entry hooks.Entry) error {
	filter := gitwatch.NewFilter(c.Checkout.Selection, c.Config.MaxFileSizeBytes)
	d, err := hooks.Resolve(ctx, c.Checkout.Repo, entry, filter, c.Store.PatchCommit)
	if err != nil {
		return err
	}
	if d.Header == "" && len(d.Skipped) > 0 {
		c.Events(event.Event{Kind: event.Info, Text: fmt.Sprintf("Nothing to review in %s. %s", gitwatch.Short(d.Commit), deliver.DescribeSkipped(d.Skipped))})
	}
	if err := c.Findings.Follow(d.Changes); err != nil {
		return err
	}
	// The queue entry is removed next, so a power cut must not take this back.
	return c.Store.UpdateDurably(func(tx *store.Tx) error {
		if d.PatchID != "" {
			if err := tx.RememberPatch(d.PatchID, d.Commit); err != nil {
				return err
			}
		}
		if d.Header == "" {
			return nil
		}
		note := strings.TrimSpace(d.Header) + "\n" + deliver.DescribeSkipped(d.Skipped)
		return deliver.Enqueue(tx, c.Config, store.Job{Trigger: store.Commit, Commit: d.Commit, Branch: entry.Branch, Note: note, Changes: d.Changes})
	})
}
