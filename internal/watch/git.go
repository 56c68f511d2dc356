package watch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"hypervigilant/gitwatch"
	"hypervigilant/hooks"
	"hypervigilant/internal/change"
	"hypervigilant/internal/event"
	"hypervigilant/internal/git"
	"hypervigilant/internal/store"
	"hypervigilant/internal/worktree"
)

const writingRecheck = 10 * time.Millisecond

// errGitWriting puts a batch off, because git is changing the files.
var errGitWriting = errors.New("git is writing files")

// openGit finds the project's repository, if it has one.
func (l *loop) openGit(ctx context.Context) (err error) {
	l.source, err = gitwatch.Open(ctx, l.project.Root)
	if git.IsAbsent(err) {
		return nil
	} else if err != nil {
		return err
	}
	l.onClose(l.source.Close)
	l.repo, l.queue = l.source, hooks.For(l.source.Repo, l.project.Config.File)
	return nil
}

// followGit notices a repository that is made or removed during a run, except on a drive that may hang.
func (l *loop) followGit(ctx context.Context) error {
	if l.worktree != nil || l.onNetwork() {
		return nil
	}
	if l.source != nil {
		if _, err := os.Lstat(l.source.GitDir); !errors.Is(err, os.ErrNotExist) {
			return nil
		}
	}
	l.repo, l.queue = nil, nil
	return l.openGit(ctx)
}

func (l *loop) onNetwork() bool { return l.Poll || l.project.Network }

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
	// A hook's worker may be creating it too.
	if err := l.locked(ctx, store.TurnLock, func() error { return l.ensureWorktree(ctx, "") }); err != nil {
		return err
	}
	l.say(event.Info, "Edit watched files in: "+l.root)
	return nil
}

// ensureWorktree enters the worktree. A new one starts at commit, or else at a clean HEAD.
func (l *loop) ensureWorktree(ctx context.Context, commit string) error {
	w, err := worktree.Ensure(ctx, l.store, l.project.Config, l.project.Root, commit)
	if err != nil || l.worktree != nil && l.worktree.Root == w.Root {
		return err
	}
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

// batch is what has changed in the folder.
type batch struct {
	all, own []change.Change // own leaves out what git made
	summary  string          // of what git made
	cursor   string          // for the next batch
}

// readBatch reads the ready files, and everything if git has changed some since cursor.
func (l *loop) readBatch(ctx context.Context, cursor string, ready func(string) bool) (b batch, err error) {
	if l.repo == nil {
		b.all, err = l.tree.Changes(ctx, ready)
		return batch{all: b.all, own: b.all, cursor: cursor}, err
	}
	start := l.repo.Now()
	rewrote, err := l.repo.Rewrote(ctx, cursor)
	if err != nil {
		return b, err
	}
	if rewrote {
		// Whatever polling has not reached yet would later pass for the person's.
		if ready, err = nil, l.tree.Sweep(ctx); err != nil {
			return b, err
		}
	}
	if b.all, err = l.tree.Changes(ctx, ready); err != nil {
		return b, err
	}
	if b.own, _, b.summary, b.cursor, err = l.repo.Sort(ctx, cursor, b.all); err != nil {
		return b, err
	}
	if l.repo.Writing() || l.repo.Operation() != "" || l.repo.Moved(start) {
		return batch{}, errGitWriting
	}
	if rewrote && isFull(textSize(b.all)) {
		b.cursor = cursor
	}
	return b, nil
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

// savesDue is when to look at the folder again, or zero.
func (l *loop) savesDue() time.Time {
	due := l.batcher.Due()
	if !due.IsZero() && l.gitIsWriting() {
		return time.Now().Add(writingRecheck)
	}
	return due
}

func (l *loop) gitIsWriting() bool { return l.repo != nil && l.repo.Writing() }
