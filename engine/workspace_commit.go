package engine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hypervigilant/gitwatch"
	"hypervigilant/internal/change"
	"hypervigilant/internal/event"
	"hypervigilant/internal/store"
)

// commitLeftovers commits what the agent wrote in a turn whose process was killed.
func (s *inWorktree) commitLeftovers(ctx context.Context) error {
	const recent = 5 // reviews may have run since
	turns, err := s.store.Turns(store.TurnFilter{Limit: recent})
	if err != nil || !s.project.Config.Worktree.AutoCommit {
		return err
	}
	for _, turn := range turns {
		if turn.Outcome != store.Unfinished {
			continue
		}
		if turn.Edits, err = s.standingWrites(ctx, turn.ID); err != nil {
			return err
		}
		if len(turn.Edits) > 0 {
			for _, remark := range s.commitTurn(ctx, &turn, nil) {
				s.tell(remark)
			}
		}
	}
	return nil
}

// standingWrites lists the files that are still as a turn wrote them.
func (s *inWorktree) standingWrites(ctx context.Context, turn int64) (paths []string, err error) {
	if err := s.store.Locked(ctx, store.WritesLock, s.files.Guard.Recover); err != nil {
		return nil, err
	}
	writes, err := s.store.WritesOf(turn)
	for _, w := range writes {
		if data, err := os.ReadFile(filepath.Join(w.Root, w.Path)); err == nil && w.Root == s.files.Root && change.Same(change.NewVersion(data), w.After) {
			paths = append(paths, w.Path)
		}
	}
	return paths, err
}

// commitTurn commits what was delivered and what the agent wrote. A commit that fails is made up for by the next.
func (s *inWorktree) commitTurn(ctx context.Context, turn *store.Turn, job *store.Job) []event.Event {
	paths := turn.Edits
	if turn.Outcome.Taken() && job.Trigger != store.Commit {
		paths = slices.Concat(paths, change.Paths(job.Changes))
	}
	commit, err := s.worktree.Commit(ctx, paths, commitMessage(turn))
	if err != nil {
		return []event.Event{{Kind: event.Warning, Text: "the work will be committed later: " + strings.Join(strings.Fields(err.Error()), " ")}}
	} else if commit != "" {
		return []event.Event{{Kind: event.Info, Text: "Committed " + gitwatch.Short(commit) + " on " + s.worktree.Branch}}
	}
	return nil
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
