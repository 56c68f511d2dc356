package cmd

import (
	"errors"

	"hypervigilant/gitwatch"
	"hypervigilant/internal/display"
	"hypervigilant/internal/git"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/ui"
	"hypervigilant/internal/worktree"
)

type worktreeCmd struct {
	Status  worktreeStatusCmd  `cmd:"" help:"Show the worktree, and what it holds that your checkout lacks."`
	Diff    worktreeDiffCmd    `cmd:"" help:"Print the patch that merge would bring."`
	Merge   worktreeMergeCmd   `cmd:"" help:"Merge the agent's branch into your checkout, all or nothing."`
	Cleanup worktreeCleanupCmd `cmd:"" help:"Remove the worktree and its branch."`
}

type worktreeStatusCmd struct {
	projectArg
	JSON bool `help:"Print JSON; null when there is no worktree."`
}

type worktreeDiffCmd struct{ projectArg }

type worktreeMergeCmd struct {
	projectArg
	Squash bool `help:"Make one commit of the branch's work."`
}

type worktreeCleanupCmd struct {
	projectArg
	Discard bool `help:"Remove it even if work is lost."`
}

func (worktreeCmd) Help() string {
	return examples("worktree status", "worktree diff", "worktree merge --squash", "worktree cleanup")
}

func (worktreeStatusCmd) Help() string { return examples("worktree status", "worktree status --json") }
func (worktreeDiffCmd) Help() string   { return examples("worktree diff") }
func (worktreeMergeCmd) Help() string  { return examples("worktree merge", "worktree merge --squash") }
func (worktreeCleanupCmd) Help() string {
	return examples("worktree cleanup", "worktree cleanup --discard")
}

// withWorktree opens the store in the given way and hands over the project's worktree.
func (a projectArg) withWorktree(app *App, open storeOpener, use func(w *worktree.Worktree, foreign error) error) error {
	p, err := a.load(app)
	if err != nil {
		return err
	}
	source, err := git.Find(p.Root)
	if err != nil {
		return err
	}
	st, err := open(p, app.Ctx)
	if err != nil {
		return err
	}
	defer func() { _ = st.Close() }()
	w, err := worktree.Current(st)
	if err != nil {
		return err
	}
	return use(w, w.BelongsTo(source))
}

// withOwnWorktree refuses the worktree of a checkout that this one was copied or moved from.
func (a projectArg) withOwnWorktree(app *App, open storeOpener, use func(*worktree.Worktree) error) error {
	return a.withWorktree(app, open, func(w *worktree.Worktree, foreign error) error {
		if foreign != nil {
			return foreign
		}
		return use(w)
	})
}

func (c worktreeStatusCmd) Run(app *App) error {
	err := c.withOwnWorktree(app, toRead, func(w *worktree.Worktree) error {
		status, err := w.Status(app.Ctx)
		if err != nil {
			return err
		}
		if c.JSON {
			return app.Term.JSON(status)
		}
		printWorktree(app, status)
		return nil
	})
	switch {
	case !errors.Is(err, worktree.ErrNone):
		return err
	case c.JSON:
		return app.Term.JSON(nil)
	}
	app.Term.Printf("No worktree. %s\n", problem.Cure(err))
	return nil
}

func printWorktree(app *App, status worktree.Status) {
	app.Term.Printf("Worktree: %s\nBranch:   %s\n", status.Path, ui.Bold(status.Branch))
	if status.Missing {
		app.Term.Printf("Its folder has been deleted; `hypervigilant worktree cleanup` forgets it.\n")
	}
	app.Term.Printf("%s\n", display.Count(len(status.Unmerged), "unmerged commit"))
	printCommits(app, status.Unmerged)
	app.Term.Printf("%s\n", display.Count(len(status.Uncommitted), "uncommitted file"))
	for _, path := range status.Uncommitted {
		app.Term.Printf("  %s\n", path)
	}
	if status.Rejected {
		app.Term.Printf("The last commit was rejected. The next turn, or `hypervigilant worktree merge`, tries again.\n")
	}
}

func printCommits(app *App, commits []worktree.Own) {
	for _, commit := range commits {
		app.Term.Printf("  %s %s\n", ui.Yellow(gitwatch.Short(commit.Hash)), commit.Subject)
	}
}

func (c worktreeDiffCmd) Run(app *App) error {
	return c.withOwnWorktree(app, toRead, func(w *worktree.Worktree) error {
		patch, err := w.Diff(app.Ctx)
		if err != nil {
			return err
		}
		if app.Term.Patch(patch); patch == "" {
			app.Term.Notef("Branch %s has nothing that your checkout lacks.", w.Branch)
		}
		status, err := w.Status(app.Ctx)
		if n := len(status.Uncommitted); n > 0 {
			app.Term.Notef("Not shown: %s in %s", display.Count(n, "uncommitted file"), w.Top)
		}
		return err
	})
}

func (c worktreeMergeCmd) Run(app *App) error {
	return c.withOwnWorktree(app, toWrite, func(w *worktree.Worktree) error {
		app.Term.Progress("Merging, once no turn is running")
		merged, err := w.Merge(app.Ctx, c.Squash)
		app.Term.Progress("")
		switch {
		case err != nil:
			return err
		case len(merged) == 0:
			app.Term.Printf("Nothing to merge: your checkout has all the work of %s.\n", w.Branch)
		default:
			app.Term.Printf("Merged %s from %s:\n", display.Count(len(merged), "commit"), w.Branch)
			printCommits(app, merged)
		}
		return nil
	})
}

func (c worktreeCleanupCmd) Run(app *App) error {
	return c.withWorktree(app, toWrite, func(w *worktree.Worktree, foreign error) error {
		if foreign != nil && c.Discard {
			app.Term.Printf("Forgetting %s, which belongs to %s and stays on disk.\n", w.Top, w.Source)
			return w.Forget()
		} else if foreign != nil {
			return foreign
		}
		lost, err := w.Cleanup(app.Ctx, c.Discard)
		if err != nil {
			return err
		}
		app.Term.Printf("Removed %s and branch %s.\n", w.Top, w.Branch)
		for _, item := range lost {
			app.Term.Printf("  with it: %s\n", item)
		}
		return nil
	})
}
