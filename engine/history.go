package engine

import (
	"context"
	"strings"

	"hypervigilant/internal/git"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
)

// Turns lists the history, newest first. The filter's commit may be any name that git knows,
// and its file is as the person typed it.
func (e *Engine) Turns(ctx context.Context, filter store.TurnFilter) (turns []store.Turn, err error) {
	if filter.File != "" {
		if filter.File, err = e.Project().Path(filter.File); err != nil {
			return nil, err
		}
		if filter.File == "." {
			filter.File = "" // the whole project
		}
	}
	if filter.Commit, err = e.resolveCommit(ctx, filter.Commit); err != nil {
		return nil, err
	}
	err = e.reading(ctx, func(st *store.Store) error {
		turns, err = st.Turns(filter)
		return err
	})
	if err == nil && filter.ID != 0 && len(turns) == 0 {
		err = problem.Setup("Run `hypervigilant log` for the turns that are kept.", "there is no turn %d", filter.ID)
	}
	return turns, err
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
