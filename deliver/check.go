package deliver

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"hypervigilant/deliver/prompt"
	"hypervigilant/guard"
	"hypervigilant/internal/check"
	"hypervigilant/internal/event"
)

// maxRepairs is how often one turn is asked to make a failing check pass.
const maxRepairs = 2

// checkWrites runs the person's check on what the agent has written, and passes a failure back to it.
// It takes and returns how the conversation ended. A turn that will be carried on is checked then.
func (a *attempt) checkWrites(ctx context.Context, ended error) error {
	if a.Check == nil || a.files.Policy() == guard.Review {
		return ended
	}
	var result check.Result
	var checked []int64 // a turn for each write that the result covers
	for repairs := 0; outcomeOf(ctx, ended).Taken(); repairs++ {
		writes, err := a.Store.PendingWrites(a.job.Route, a.workspace.Guard.Root())
		if err != nil {
			return err
		} else if len(writes) == 0 || slices.Equal(writes, checked) {
			break
		}
		if result, err = a.runCheck(ctx); err != nil {
			return err
		}
		if checked = writes; result.Passed() || repairs == maxRepairs || ended != nil {
			break
		}
		ended = a.say(ctx, a.followUpID(), prompt.Repair(result.Command, result.Failure, result.ForAgent))
	}
	if result.Passed() {
		return ended
	}
	if err := a.keepFindingsOpen(result, checked); err != nil {
		return err
	}
	return ended
}

func (a *attempt) runCheck(ctx context.Context) (check.Result, error) {
	if err := a.CheckConfig(ctx); err != nil { // the command may have been withdrawn
		a.stop()
		return check.Result{}, err
	}
	a.narrator.pause()
	a.Events(event.Event{Kind: event.Progress, Text: "Running the check"})
	result, err := a.Check.Run(ctx, a.workspace.Guard)
	if err == nil {
		a.narrator.add(result.Event())
	}
	return result, err
}

// keepFindingsOpen takes back what this turn, and the earlier attempts that wrote, have resolved.
func (a *attempt) keepFindingsOpen(result check.Result, writers []int64) error {
	a.failedCheck = result.Consequence()
	err := a.findings.TakeBack()
	for _, turn := range slices.Compact(slices.Clone(writers)) {
		_, failed := a.Findings.ReopenResolvedBy(turn)
		err = errors.Join(err, failed)
	}
	a.narrator.warn(fmt.Sprintf("%s; its edits stay, and `hypervigilant undo --turn %d` reverts them", a.failedCheck, writers[len(writers)-1]))
	return err
}
