package watch

import (
	"context"
	"errors"
	"fmt"

	"hypervigilant/gitwatch"
	"hypervigilant/hooks"
	"hypervigilant/internal/change"
	"hypervigilant/internal/event"
	"hypervigilant/internal/git"
	"hypervigilant/internal/worktree"
)

// openGit finds the project's repository, if it has one, and the worktree, if there is one yet.
func (l *loop) openGit(ctx context.Context) (err error) {
	l.source, err = gitwatch.Open(ctx, l.project.Root)
	if errors.Is(err, git.ErrNotRepository) || errors.Is(err, git.ErrNoGit) {
		return nil
	} else if err != nil {
		return err
	}
	l.onClose(l.source.Close)
	l.repo, l.queue = l.source, hooks.For(l.source.Repo, l.project.Config.File)
	return nil
}

// enterWorktree moves the loop into the worktree, where that is enabled. A run that stores nothing creates none.
func (l *loop) enterWorktree(ctx context.Context) error {
	if !l.project.Config.Worktree.Enabled {
		return nil
	}
	if l.DryRun {
		w, err := worktree.Current(l.store)
		if errors.Is(err, worktree.ErrNone) {
			return nil
		} else if err != nil {
			return err
		}
		return l.workIn(ctx, w)
	}
	w, err := worktree.Ensure(ctx, l.store, l.project.Config, l.project.Root)
	if err != nil {
		return err
	}
	l.say(event.Info, "Edit watched files in: "+w.Root)
	return l.workIn(ctx, w)
}

func (l *loop) workIn(ctx context.Context, w *worktree.Worktree) error {
	repo, err := gitwatch.Open(ctx, w.Root)
	if err != nil {
		return err
	}
	l.onClose(repo.Close)
	l.worktree, l.repo = w, repo
	l.guardFolder(w.Root)
	return nil
}

// scope keeps a worktree's snapshot apart from the checkout's.
func (l *loop) scope() string {
	if l.worktree == nil {
		return ""
	}
	return l.worktree.Branch
}

func (l *loop) cursorKey() string { return "git_cursor " + l.scope() }

func (l *loop) headCursor(ctx context.Context) (string, error) {
	if l.repo == nil {
		return "", nil
	}
	return l.repo.Cursor(ctx)
}

// sortOut returns the person's own changes, and a summary of those that git made since cursor.
func (l *loop) sortOut(ctx context.Context, cursor string, changes []change.Change) (own []change.Change, summary, next string, err error) {
	if l.repo == nil {
		return changes, "", cursor, nil
	}
	own, _, summary, next, err = l.repo.Sort(ctx, cursor, changes)
	return own, summary, next, err
}

// gitHold says why nothing may be delivered or written right now, or is "".
func (l *loop) gitHold() string {
	if l.repo == nil {
		return ""
	}
	if operation := l.repo.Operation(); operation != "" {
		return fmt.Sprintf("a git %s is under way", operation)
	}
	return ""
}

func (l *loop) gitIsWriting() bool { return l.repo != nil && l.repo.Writing() }
