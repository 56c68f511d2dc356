package guard

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"hypervigilant/internal/change"
	"hypervigilant/internal/diff"
	"hypervigilant/internal/event"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
)

// Undone is what Undo did.
type Undone struct {
	Turn  int64
	Root  string // the project's folder, or its place in the worktree
	Files []UndoneFile
}

// UndoneFile is a file that Undo changed.
type UndoneFile struct {
	Path    string
	Removed bool // the agent had created it
	Merged  bool // it keeps what the person has changed since
}

// Undo reverts all the writes of a turn, or none. Turn 0 is the last one with
// writes that still stand. A running watcher adopts the result from the journal.
func Undo(ctx context.Context, st *store.Store, turn int64, events event.Sink) (*Undone, error) {
	w := writer{st, events}
	unlock, err := w.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	writes, err := standingWrites(st, turn)
	if err != nil {
		return nil, err
	}
	undone := &Undone{Turn: writes[0].Turn, Root: writes[0].Root}
	var steps []store.Write
	for _, history := range byFile(writes) {
		step, err := reversal(history)
		if err != nil {
			return nil, cannotUndo(step, err)
		}
		if !change.Same(step.Before, step.After) {
			steps = append(steps, step)
			undone.Files = append(undone.Files, UndoneFile{step.Path, step.After == nil, !change.Same(step.After, history[0].Before)})
		}
	}
	slices.Reverse(undone.Files)
	if err := w.writeAll(steps); err != nil {
		return nil, err
	}
	return undone, st.Update(func(tx *store.Tx) error { return tx.MarkUndone(undone.Turn) })
}

func standingWrites(st *store.Store, turn int64) (writes []store.Write, err error) {
	if turn == 0 {
		if turn, err = st.LastTurnToUndo(); err != nil {
			return nil, err
		} else if turn == 0 {
			return nil, ErrNothingToUndo
		}
	}
	const cure = "Run `hypervigilant log` to see which turns made edits."
	if writes, err = st.WritesOf(turn); err != nil {
		return nil, err
	} else if len(writes) == 0 {
		return nil, problem.New(cure, "turn %d wrote nothing, or is too old for the journal", turn)
	}
	if writes = slices.DeleteFunc(writes, func(w store.Write) bool { return w.Undone }); len(writes) == 0 {
		return nil, problem.New(cure, "turn %d is already undone", turn)
	}
	return writes, nil
}

// ErrNothingToUndo means that the journal holds no write that still stands.
var ErrNothingToUndo = problem.New("Run `hypervigilant log` to see what the agent did.", "there is no edit by the agent to undo")

// byFile groups writes, and puts last the file that was written first: it may have made the others' folder.
func byFile(writes []store.Write) (histories [][]store.Write) {
	index := map[string]int{}
	for _, w := range writes {
		i, known := index[w.Path]
		if !known {
			i, index[w.Path], histories = len(histories), len(histories), append(histories, nil)
		}
		histories[i] = append(histories[i], w)
	}
	slices.Reverse(histories)
	return histories
}

// reversal is the one write that takes a file's history out of it as it is now.
func reversal(history []store.Write) (step store.Write, err error) {
	step = history[0]
	step.Kind = store.UndoWrite
	if step.Before, err = currentVersion(step); err != nil {
		return step, err
	}
	step.After = step.Before
	if change.Same(step.After, history[0].Before) { // reversed by hand
		return step, nil
	}
	for _, w := range slices.Backward(history) {
		if step.After, err = reverted(w, step.After); err != nil {
			break
		}
	}
	return step, err
}

func reverted(w store.Write, current *change.Version) (*change.Version, error) {
	switch {
	case change.Same(current, w.After):
		return w.Before, nil
	case current == nil:
		return nil, errors.New("was deleted or moved since")
	case current.Binary:
		return nil, errors.New("is no longer text")
	}
	var before []byte
	if w.Before != nil {
		before = w.Before.Text
	}
	data, err := diff.Revert(before, w.After.Text, current.Text)
	if err != nil {
		return nil, err
	}
	return change.NewVersion(data), nil
}

// currentVersion is nil for a file that is gone.
func currentVersion(w store.Write) (version *change.Version, err error) {
	if isAway(w) {
		return nil, fmt.Errorf("its folder %s is gone or empty", w.Root)
	}
	dir, err := openParent(w, false)
	if err == nil {
		defer dir.close()
		version, err = dir.version(path.Base(w.Path), change.MaxBatchText)
	}
	if errors.Is(err, fs.ErrNotExist) {
		version, err = nil, nil
	}
	return version, err
}

// writeAll takes back the steps that it has made when one fails.
func (w writer) writeAll(steps []store.Write) error {
	for i, step := range steps {
		err := w.write(step)
		if err == nil {
			continue
		}
		for _, made := range slices.Backward(steps[:i]) {
			made.Kind, made.Before, made.After = store.RedoWrite, made.After, made.Before
			if w.write(made) != nil {
				return problem.New("Run the same undo again.", "turn %d is undone only in part: %w", step.Turn, whyNotUndone(step, err))
			}
		}
		return problem.New("Run the same undo again.", "cannot undo turn %d, so nothing was changed: %w", step.Turn, whyNotUndone(step, err))
	}
	return nil
}

func cannotUndo(step store.Write, err error) error {
	return problem.New("Revert that file by hand, or first undo the later turns that edited it.",
		"cannot undo turn %d, so nothing was changed: %w", step.Turn, whyNotUndone(step, err))
}

// whyNotUndone names a step's file, and rewords the refusals that carry advice for the model.
func whyNotUndone(step store.Write, err error) error {
	switch {
	case errors.Is(err, errSaved):
		err = errors.New(savedMeanwhile)
	case errors.Is(err, errBusy):
		err = errors.New("another program has it open for writing")
	case errors.Is(err, errNotRegular):
		err = errors.New("is no longer a regular file")
	}
	return about(step.Path, err)
}
