package watch

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"hypervigilant/deliver"
	"hypervigilant/internal/display"
	"hypervigilant/internal/event"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/project"
	"hypervigilant/internal/store"
)

// Scan sends every selected file as an addition.
func Scan(ctx context.Context, p *project.Project, opts Options) error {
	return run(ctx, p, opts, asOwner("scan"), func(l *loop) error {
		l.sender.Paced = false
		if err := l.enterWorktree(ctx); err != nil {
			return err
		}
		// Nothing is recorded until the budgets and the connection allow the scan.
		if err := l.sweep(ctx, true); err != nil {
			return err
		}
		if err := l.checkBudgets(); err != nil {
			return err
		}
		if err := l.connectPatiently(ctx); err != nil {
			return err
		}
		if err := l.sweep(ctx, false); err != nil {
			return err
		}
		err := l.locked(ctx, store.TurnLock, func() error {
			return l.locked(ctx, store.WritesLock, func() error { return l.takeEverything(ctx) })
		})
		if err != nil {
			return err
		}
		return l.drain(ctx, deliver.Patience{Attempts: deliver.Attempts})
	})
}

func (l *loop) checkBudgets() error {
	const cure = "Narrow include, add to exclude, or raise %s in the configuration."
	cfg, summary := l.project.Config, l.tree.Summary()
	l.say(event.Info, fmt.Sprintf("Scan: %s, %s of text, about %s.", display.Count(summary.Files(), "file"),
		humanize.Bytes(uint64(summary.Text.Bytes)), display.Count(int(deliver.Tokens(summary.Text.Bytes)), "token")))
	switch {
	case summary.Files() > cfg.MaxScanFiles:
		return problem.New(fmt.Sprintf(cure, "max_scan_files"), "the scan is blocked: %d files are more than max_scan_files (%d)",
			summary.Files(), cfg.MaxScanFiles)
	case summary.Text.Bytes > cfg.MaxScanTextBytes:
		return problem.New(fmt.Sprintf(cure, "max_scan_text_bytes"), "the scan is blocked: %d bytes of text are more than max_scan_text_bytes (%d)",
			summary.Text.Bytes, cfg.MaxScanTextBytes)
	}
	return nil
}

// takeEverything queues the whole selection, in place of what is left of an earlier scan.
func (l *loop) takeEverything(ctx context.Context) error {
	if err := l.adoptWrites(ctx); err != nil {
		return err
	}
	adds, stale, err := l.tree.Everything(ctx)
	if err != nil {
		return err
	}
	return l.tree.Advance(slices.Concat(adds, stale), func(tx *store.Tx) error {
		return errors.Join(tx.DropJobs(store.Scan), deliver.Enqueue(tx, l.project.Config, store.Job{Trigger: store.Scan, Changes: adds}))
	})
}
