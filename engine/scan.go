package engine

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"

	"hypervigilant/deliver"
	"hypervigilant/internal/display"
	"hypervigilant/internal/event"
	"hypervigilant/internal/problem"
	"hypervigilant/snapshot"
)

// beginScan records nothing until the budgets and the connection allow the scan.
func (r *run) beginScan(ctx context.Context) (err error) {
	if r.watched, err = r.spaces.watch(ctx); err != nil {
		return err
	}
	saves, err := r.openSaves(ctx, true)
	if err != nil {
		return err
	}
	if err := r.checkBudgets(saves.Summary()); err != nil {
		return err
	}
	if err := r.connectPatiently(ctx); err != nil {
		return err
	}
	if saves, err = r.openSaves(ctx, false); err != nil {
		return err
	}
	r.takeFrom(saves)
	return saves.TakeEverything(ctx)
}

func (r *run) checkBudgets(summary snapshot.Summary) error {
	const cure = "Narrow include, add to exclude, or raise %s in the configuration."
	cfg := r.project.Config
	r.say(event.Info, fmt.Sprintf("Scan: %s, %s of text, about %s.", display.Count(summary.Files(), "file"),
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
