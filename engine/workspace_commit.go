package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"hypervigilant/gitwatch"
	"hypervigilant/internal/change"
	"hypervigilant/internal/event"
	"hypervigilant/internal/store"
)

// commitTurn commits what was delivered and what the agent wrote. A commit that fails is made up for by the next.
func (s *inWorktree) commitTurn(ctx context.Context, turn *store.Turn, job *store.Job) []event.Event {
	paths := turn.Edits
	if turn.Outcome.Taken() && job.Trigger != store.Commit {
		paths = slices.Concat(paths, change.Paths(job.Changes))
	}
	commit, err := s.worktree.Commit(ctx, paths, commitMessage(turn))
	if err != nil {
		return []event.Event{notCommitted(err)}
	} else if commit != "" {
		return []event.Event{{Kind: event.Info, Text: "Committed " + gitwatch.Short(commit) + " on " + s.worktree.Branch}}
	}
	return nil
}

func notCommitted(err error) event.Event {
	return event.Event{Kind: event.Warning, Text: "the work will be committed later: " + strings.Join(strings.Fields(err.Error()), " ")}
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
