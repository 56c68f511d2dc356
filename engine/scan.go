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

// Scan sends every selected file at or below top as an addition. The whole project is ".".
func Scan(top string) *Task {
	begin := func(r *run, ctx context.Context) error { return r.beginScan(ctx, top) }
	return &Task{patience: deliver.Brief, lock: asOwner("scan"), begin: begin, check: carryOn}
}

// beginScan records nothing until the budgets and the connection allow the scan.
func (r *run) beginScan(ctx context.Context, top string) (err error) {
	r.runner.Limits.TurnsPerHour = 0 // it has budgets of its own
	if r.watched, err = r.spaces.watch(ctx); err != nil {
		return err
	}
	saves, err := r.openSaves(ctx, true)
	if err != nil {
		return err
	}
	summary := saves.SummaryOf(top)
	if top != "." && summary.Files() == 0 {
		return nothingToScan(top, summary)
	}
	if err := r.checkBudgets(summary); err != nil {
		return err
	}
	if err := r.connectPatiently(ctx); err != nil {
		return err
	}
	if saves, err = r.openSaves(ctx, false); err != nil {
		return err
	}
	r.takeFrom(saves)
	return saves.TakeEverything(ctx, top)
}

func nothingToScan(top string, summary snapshot.Summary) error {
	const cure = "Check its spelling, and include and exclude in the configuration. `hypervigilant status` says what is selected."
	for _, skip := range summary.Skipped {
		if skip.Path == top {
			return problem.Setup(cure, "%s is not sent: %s", top, skip.Reason)
		}
	}
	return problem.Setup(cure, "there is no selected file at %s", top)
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
