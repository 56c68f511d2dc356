package watch

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"hypervigilant/deliver"
	"hypervigilant/gitwatch"
	"hypervigilant/hooks"
	"hypervigilant/internal/event"
	"hypervigilant/internal/store"
)

// queued lists the commits that the hook has left for this run.
func (l *loop) queued() ([]hooks.Entry, error) {
	if l.queue == nil || l.DryRun {
		return nil, nil
	}
	return l.queue.Pending()
}

// takeCommits moves the hook's queue to the outbox, and reports whether git keeps some waiting.
func (l *loop) takeCommits(ctx context.Context) (waiting bool, err error) {
	entries, err := l.queued()
	if err != nil || len(entries) == 0 {
		return false, err
	}
	for _, entry := range entries {
		if l.source.Operation() != "" {
			return true, nil
		}
		if err := l.takeCommit(ctx, entry); errors.Is(err, gitwatch.ErrMissing) {
			l.say(event.Warning, fmt.Sprintf("commit %s cannot be reviewed: %v", gitwatch.Short(entry.Commit), err))
		} else if err != nil {
			return false, err
		}
		if err := l.queue.Remove(entry); err != nil {
			return false, err
		}
	}
	return false, nil
}

func (l *loop) takeCommit(ctx context.Context, entry hooks.Entry) error {
	d, err := hooks.Resolve(ctx, l.source, entry, l.commitFilter(), l.store.PatchCommit)
	if err != nil {
		return err
	}
	if d.Header == "" && len(d.Skipped) > 0 {
		l.say(event.Info, fmt.Sprintf("Nothing to review in %s. %s", gitwatch.Short(d.Commit), deliver.DescribeSkipped(d.Skipped)))
	}
	if err := l.sender.Findings.Follow(d.Changes); err != nil {
		return err
	}
	return l.store.Update(func(tx *store.Tx) error {
		if d.PatchID != "" {
			if err := tx.RememberPatch(d.PatchID, d.Commit); err != nil {
				return err
			}
		}
		if d.Header == "" {
			return nil
		}
		note := strings.TrimSpace(d.Header) + "\n" + deliver.DescribeSkipped(d.Skipped)
		return deliver.Enqueue(tx, l.project.Config, store.Job{Trigger: store.Commit, Commit: d.Commit, Branch: entry.Branch, Note: note, Changes: d.Changes})
	})
}

func (l *loop) commitFilter() gitwatch.Filter {
	return gitwatch.NewFilter(l.selection, l.project.Config.MaxFileSizeBytes)
}
