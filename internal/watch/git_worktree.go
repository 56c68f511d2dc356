package watch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hypervigilant/gitwatch"
	"hypervigilant/guard"
	"hypervigilant/hooks"
	"hypervigilant/internal/change"
	"hypervigilant/internal/event"
	"hypervigilant/internal/route"
	"hypervigilant/internal/store"
)

// resumeWorktree also serves the worker, which may find saves that a watcher has left in the outbox.
func (l *loop) resumeWorktree(ctx context.Context) error {
	if l.tree == nil {
		if err := l.ensureWorktree(ctx, "HEAD"); err != nil {
			return err
		}
	}
	return l.commitLeftovers(ctx)
}

// prepareFix puts the agent's branch on a commit, and reports whether the agent may fix it there.
func (l *loop) prepareFix(ctx context.Context, p *store.Job) (bool, error) {
	cfg := l.project.Config
	if !cfg.Worktree.Enabled || l.DryRun || route.IsNamed(p.Route) {
		return false, nil
	}
	policy, _, err := guard.CurrentPolicy(l.store, cfg)
	if err != nil || policy != guard.Yolo {
		return false, errors.Join(err, l.store.SetSetting(readOnlyKey, ""))
	}
	if err := l.moveWorktree(ctx, p.Commit); err != nil && ctx.Err() == nil {
		l.say(event.Warning, fmt.Sprintf("the turn for %s is read-only: %s", gitwatch.Short(p.Commit), hooks.Reason(err)))
		return false, l.store.SetSetting(readOnlyKey, hooks.Reason(err))
	}
	return true, errors.Join(ctx.Err(), l.store.SetSetting(readOnlyKey, ""))
}

func (l *loop) moveWorktree(ctx context.Context, commit string) error {
	if err := l.ensureWorktree(ctx, commit); err != nil {
		return err
	}
	if err := l.commitLeftovers(ctx); err != nil {
		return err
	}
	if err := l.worktree.MoveTo(ctx, commit); err != nil || l.tree == nil {
		return err
	}
	// The snapshot follows now, or the move would show under the agent's writes as a person's save.
	if err := l.takeSaves(ctx, nil); !errors.Is(err, errGitWriting) {
		return err
	}
	return nil
}

// commitLeftovers commits what the agent wrote in a turn whose process was killed.
func (l *loop) commitLeftovers(ctx context.Context) error {
	const recent = 5 // reviews may have run since
	turns, err := l.store.Turns(store.TurnFilter{Limit: recent})
	if err != nil || !l.project.Config.Worktree.AutoCommit {
		return err
	}
	for _, turn := range turns {
		if turn.Outcome != store.Unfinished {
			continue
		}
		if turn.Edits, err = l.standingWrites(ctx, turn.ID); err != nil {
			return err
		}
		if len(turn.Edits) > 0 {
			l.commitTurn(ctx, &turn, nil)
		}
	}
	return nil
}

// standingWrites lists the files that are still as a turn wrote them.
func (l *loop) standingWrites(ctx context.Context, turn int64) (paths []string, err error) {
	if err := l.locked(ctx, store.WritesLock, l.guard.Recover); err != nil {
		return nil, err
	}
	writes, err := l.store.WritesOf(turn)
	for _, w := range writes {
		if data, err := os.ReadFile(filepath.Join(w.Root, w.Path)); err == nil && w.Root == l.root && change.Same(change.NewVersion(data), w.After) {
			paths = append(paths, w.Path)
		}
	}
	return paths, err
}

// commitTurn commits what was delivered and what the agent wrote. A commit that fails is made up for by the next.
func (l *loop) commitTurn(ctx context.Context, turn *store.Turn, p *store.Job) {
	paths := turn.Edits
	if turn.Outcome.Taken() && p.Trigger != store.Commit {
		paths = slices.Concat(paths, pathsOf(p.Changes))
	}
	commit, err := l.worktree.Commit(ctx, paths, commitMessage(turn))
	if err != nil {
		l.afterTurn = append(l.afterTurn, event.Event{Kind: event.Warning, Text: "the work will be committed later: " + strings.Join(strings.Fields(err.Error()), " ")})
	} else if commit != "" {
		l.afterTurn = append(l.afterTurn, event.Event{Kind: event.Info, Text: "Committed " + gitwatch.Short(commit) + " on " + l.worktree.Branch})
	}
}

func commitMessage(turn *store.Turn) string {
	subject := "Record reviewed changes"
	switch n := len(turn.Edits); {
	case n == 1:
		subject = "Fix " + turn.Edits[0]
	case n > 1:
		subject = fmt.Sprintf("Fix %s and %d more", turn.Edits[0], n-1)
	}
	if turn.Commit != "" {
		subject += " after " + gitwatch.Short(turn.Commit)
	}
	return strings.TrimSpace(subject + "\n\n" + turn.Reply)
}
