package cmd

import (
	"errors"
	"fmt"

	"hypervigilant/guard"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
	"hypervigilant/internal/ui"
	"hypervigilant/internal/worktree"
)

type undoCmd struct {
	projectArg
	Turn *int64 `placeholder:"ID" help:"Revert this turn, as log numbers it, instead of the last one that wrote."`
}

func (undoCmd) Help() string {
	return "Your own later edits stay. If they overlap the agent's, nothing is changed.\n\n" + examples("undo", "undo ~/notes --turn 42")
}

func (c undoCmd) Run(app *App) error {
	var turn int64
	if c.Turn != nil {
		if turn = *c.Turn; turn < 1 {
			return problem.Setup("Run `hypervigilant log` to see the turns.", "there is no turn %d", turn)
		}
	}
	p, err := c.load(app)
	if err != nil {
		return err
	}
	if !store.Exists(p.StateDir) {
		return guard.ErrNothingToUndo
	}
	st, err := p.OpenStore(app.Ctx)
	if err != nil {
		return err
	}
	defer func() { _ = st.Close() }()
	undone, err := guard.Undo(app.Ctx, st, turn, app.Term.Events(false))
	if err != nil {
		return err
	}
	printUndone(app.Term, undone, p.Root)
	if undone.Root == p.Root || !p.Config.Worktree.AutoCommit {
		return nil
	}
	return commitUndo(app, st, undone)
}

func printUndone(term *ui.Terminal, undone *guard.Undone, root string) {
	switch {
	case len(undone.Files) == 0:
		term.Printf("Turn %d was already reverted by hand.\n", undone.Turn)
	case undone.Root == root:
		term.Printf("Undid turn %d:\n", undone.Turn)
	default:
		term.Printf("Undid turn %d in %s:\n", undone.Turn, undone.Root)
	}
	for _, file := range undone.Files {
		switch {
		case file.Removed:
			term.Printf("  removed  %s\n", file.Path)
		case file.Merged:
			term.Printf("  reverted %s (later edits kept)\n", file.Path)
		default:
			term.Printf("  restored %s\n", file.Path)
		}
	}
}

// commitUndo keeps `worktree merge` from bringing back what was undone.
func commitUndo(app *App, st *store.Store, undone *guard.Undone) error {
	app.Term.Progress("Waiting for the running turn to end")
	unlock, err := st.Lock(app.Ctx, store.TurnLock)
	app.Term.Progress("")
	if err != nil {
		return err
	}
	defer unlock()
	w, err := worktree.Current(st)
	if errors.Is(err, worktree.ErrNone) || err == nil && w.Root != undone.Root {
		return nil
	} else if err != nil {
		return err
	}
	paths := make([]string, len(undone.Files))
	for i, file := range undone.Files {
		paths[i] = file.Path
	}
	commit, err := w.Commit(app.Ctx, paths, fmt.Sprintf("Undo the agent's edits of turn %d", undone.Turn))
	if commit != "" {
		app.Term.Printf("Committed on %s.\n", w.Branch)
	}
	return err
}
