package cmd

import (
	"cmp"
	"errors"

	"hypervigilant/engine"
	"hypervigilant/gitwatch"
	"hypervigilant/internal/display"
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

func (c worktreeStatusCmd) Run(app *App) error {
	e, err := app.engine(c)
	if err != nil {
		return err
	}
	result, err := e.WorktreeStatus(app.Ctx)
	none := errors.Is(err, worktree.ErrNone) || errors.Is(err, worktree.ErrNoneHere)
	defer noteOthers(app, result)
	switch {
	case none && c.JSON:
		return app.Term.JSON(nil)
	case errors.Is(err, worktree.ErrNoneHere):
		app.Term.Printf("No worktree for this branch. %s\n", problem.Cure(err))
	case none:
		app.Term.Printf("No worktree. %s\n", problem.Cure(err))
	case err != nil:
		return err
	case c.JSON:
		return app.Term.JSON(result.Status)
	default:
		printWorktree(app, result.Status)
	}
	return nil
}

func noteOthers(app *App, result *engine.WorktreeResult) {
	for _, other := range result.Others {
		app.Term.Notef("Waiting for %s, on %s: %s, %s", cmp.Or(other.For, "another branch"), other.Branch,
			display.Count(other.Unmerged, "unmerged commit"), display.Count(other.Uncommitted, "uncommitted file"))
	}
}

func printWorktree(app *App, status worktree.Status) {
	app.Term.Printf("Worktree: %s\nBranch:   %s\n", status.Path, ui.Bold(status.Branch))
	if status.For != "" {
		app.Term.Printf("For:      %s\n", status.For)
	}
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
	e, err := app.engine(c)
	if err != nil {
		return err
	}
	result, err := e.WorktreeDiff(app.Ctx)
	defer noteOthers(app, result)
	if err != nil {
		return err
	}
	if app.Term.Patch(result.Patch); result.Patch == "" {
		app.Term.Notef("Branch %s has nothing that your checkout lacks.", result.Branch)
	}
	if n := len(result.Status.Uncommitted); n > 0 {
		app.Term.Notef("Not shown: %s in %s", display.Count(n, "uncommitted file"), result.Top)
	}
	return nil
}

func (c worktreeMergeCmd) Run(app *App) error {
	e, err := app.engine(c)
	if err != nil {
		return err
	}
	result, err := e.MergeWorktree(app.Ctx, c.Squash)
	defer noteOthers(app, result)
	switch {
	case err != nil:
		return err
	case len(result.Merged) == 0:
		app.Term.Printf("Nothing to merge: your checkout has all the work of %s.\n", result.Branch)
	default:
		app.Term.Printf("Merged %s from %s:\n", display.Count(len(result.Merged), "commit"), result.Branch)
		printCommits(app, result.Merged)
	}
	return nil
}

func (c worktreeCleanupCmd) Run(app *App) error {
	e, err := app.engine(c)
	if err != nil {
		return err
	}
	result, err := e.CleanUpWorktree(app.Ctx, c.Discard)
	defer noteOthers(app, result)
	switch {
	case err != nil:
		return err
	case result.BelongsTo != "":
		app.Term.Printf("Forgetting %s, which belongs to %s and stays on disk.\n", result.Top, result.BelongsTo)
	default:
		app.Term.Printf("Removed %s and branch %s.\n", result.Top, result.Branch)
	}
	for _, item := range result.Lost {
		app.Term.Printf("  with it: %s\n", item)
	}
	return nil
}
