package engine

import (
	"context"
	"slices"
	"strings"

	"hypervigilant/internal/git"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
)

// History is some turns, newest first.
type History struct {
	Turns []store.Turn
	Note  string // of the commit that was asked for: that it waits, was skipped, or was reviewed under another hash
}

// Turns lists the history. The filter's commit may be any name that git knows,
// and its file is as the person typed it.
func (e *Engine) Turns(ctx context.Context, filter store.TurnFilter) (h History, err error) {
	if filter.File != "" {
		if filter.File, err = e.Project().Path(filter.File); err != nil {
			return h, err
		}
		if filter.File == "." {
			filter.File = "" // the whole project
		}
	}
	if filter.Commit, err = e.resolveCommit(ctx, filter.Commit); err != nil {
		return h, err
	}
	err = e.reading(ctx, func(st *store.Store) error {
		h.Turns, err = st.Turns(filter)
		if err != nil || filter.Commit == "" || slices.ContainsFunc(h.Turns, func(t store.Turn) bool { return t.Outcome.Taken() }) {
			return err
		}
		p := e.partsOf(st)
		defer p.close()
		other, err := p.commitHistory(ctx, filter)
		if h.Note = other.Note; len(other.Turns) > 0 {
			h.Turns = other.Turns
		}
		return err
	})
	if err == nil && filter.ID != 0 && len(h.Turns) == 0 {
		err = problem.Setup("Run `hypervigilant log` for the turns that are kept.", "there is no turn %d", filter.ID)
	}
	return h, err
}

// resolveCommit leaves the start of a hash as it is, since git may have pruned that commit.
func (e *Engine) resolveCommit(ctx context.Context, name string) (string, error) {
	if hash := strings.ToLower(name); strings.Trim(hash, "0123456789abcdef") == "" {
		return hash, nil
	}
	hash, err := git.Line(ctx, e.Project().Root, "rev-parse", "--verify", "--end-of-options", name+"^{commit}")
	if err != nil {
		return "", problem.Setup("Give a hash, or a name that git knows here.", "there is no commit %q", name)
	}
	return hash, nil
}
