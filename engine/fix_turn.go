package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"hypervigilant/deliver"
	"hypervigilant/guard"
	"hypervigilant/internal/event"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
)

// fixTurn is a turn without the agent. It has no route, so no conversation is told if it is undone.
type fixTurn struct {
	*parts
	workspace deliver.Workspace
	turn      *store.Turn
	written   []*Fixing
}

// fixIn writes stored fixes as one turn of the history, so that one `undo` reverts them all.
func (p *parts) fixIn(ctx context.Context, spaces workspaces, fixes []*Fixing) (err error) {
	if len(fixes) == 0 {
		return nil
	}
	t := &fixTurn{parts: p, turn: &store.Turn{Started: time.Now(), Trigger: store.Fix}}
	done := p.progress("Waiting for the running turn to end")
	t.workspace, err = spaces.Open(ctx, &store.Job{Trigger: store.Fix})
	if done(); err != nil {
		return err
	}
	if why := t.workspace.Hold(); why != "" {
		t.closeWorkspace()
		return problem.New("Finish or abort that, and run the command again.", "no fix is written while %s", why)
	}
	if err = p.store.Update(func(tx *store.Tx) error { return tx.StartTurn(t.turn) }); err == nil {
		err = t.write(ctx, fixes)
	}
	if err == nil {
		err = t.checkAndResolve(ctx)
	}
	return t.finish(ctx, err)
}

// write goes through each file from its end, so that a fix moves no lines of those that follow it.
func (t *fixTurn) write(ctx context.Context, fixes []*Fixing) error {
	files, err := t.workspace.Guard.Tools(guard.ToolOptions{ID: t.turn.ID, ReadOnly: true})
	if err != nil {
		return err
	}
	slices.SortStableFunc(fixes, func(a, b *Fixing) int {
		return cmp.Or(strings.Compare(a.Finding.Path, b.Finding.Path), b.Finding.Line-a.Finding.Line)
	})
	for _, f := range fixes {
		l := f.Finding
		if last := len(t.written) - 1; last >= 0 && t.written[last].Finding.Path == l.Path && t.written[last].Finding.Line <= l.LastLine() {
			f.end(NeedsAgent, "the fix of "+t.written[last].Finding.ID+" has changed its lines")
			continue
		}
		fits := func(file []byte) bool { return t.findings.Fits(l, file) }
		switch f.Patch, err = files.ApplyFix(ctx, guard.Fix{Path: l.Path, Lines: l.Lines(), Text: l.Fix, Fits: fits}); {
		case err == nil:
			f.Turn, f.Root, t.written = t.turn.ID, t.workspace.Guard.Root(), append(t.written, f)
			f.end(Unchecked, "the fix is written, but the command ended early")
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, guard.ErrLinesChanged):
			f.end(NeedsAgent, err.Error())
		default:
			f.end(Refused, err.Error())
		}
	}
	return nil
}

// checkAndResolve closes the findings unless the check fails. The person asked for no model, so none hears of that.
func (t *fixTurn) checkAndResolve(ctx context.Context) error {
	if len(t.written) == 0 {
		return nil
	}
	if checker := t.checker(); checker != nil {
		done := t.progress("Running the check")
		result, err := checker.Run(ctx, t.workspace.Guard)
		if done(); err != nil {
			return err
		}
		if t.emit(result.Event()); !result.Passed() {
			t.turn.Problem = result.Consequence()
			for _, f := range t.written {
				f.end(Unchecked, "the fix is written, but the check fails")
			}
			return nil
		}
	}
	for _, f := range t.written {
		if _, err := t.findings.Resolve(f.Finding.ID, t.turn.ID); err != nil {
			return err
		}
		f.end(Fixed, "")
	}
	return nil
}

func (t *fixTurn) finish(ctx context.Context, failure error) error {
	turn := t.turn
	for _, f := range t.written {
		turn.Edits = append(turn.Edits, f.Finding.Path)
		turn.Reply += fmt.Sprintf("Applied the fix of %s: %s\n", f.Finding.ID, f.Finding.Message)
	}
	switch turn.Edits, turn.Outcome = slices.Compact(turn.Edits), store.Delivered; {
	case ctx.Err() != nil:
		turn.Outcome = store.Interrupted
	case failure != nil:
		turn.Outcome, turn.Problem = store.Failed, t.secrets.Mask("", failure.Error())
	case len(t.written) == 0:
		turn.Outcome, turn.Problem = store.Failed, "no fix could be written"
	}
	t.closeWorkspace()
	return cmp.Or(failure, t.store.Update(func(tx *store.Tx) error { return tx.FinishTurn(turn) }))
}

func (t *fixTurn) closeWorkspace() {
	var remarks []event.Event
	if t.workspace.Close != nil {
		remarks = t.workspace.Close(t.turn)
	}
	for _, remark := range remarks {
		t.tell(remark)
	}
}
