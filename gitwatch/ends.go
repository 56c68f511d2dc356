package gitwatch

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"hypervigilant/internal/git"
	"hypervigilant/internal/problem"
)

// Ends finds the two commits that a commit, A..B or A...B compares. Before a root commit stands the zero Info.
func (r *Repo) Ends(ctx context.Context, spec string) (from, to Info, err error) {
	left, right, isRange := strings.Cut(spec, "..")
	if !isRange {
		return r.withParent(ctx, cmp.Or(spec, "HEAD"))
	}
	right, fromFork := strings.CutPrefix(right, ".")
	if left == "" {
		// Git would read this as HEAD, and an unset variable in CI would pass as "no changes".
		return from, to, problem.Setup("Name the base, as in origin/main...HEAD.", "the range %q has no base", spec)
	}
	if from, err = r.Info(ctx, left); err != nil {
		return from, to, err
	}
	if to, err = r.Info(ctx, cmp.Or(right, "HEAD")); err == nil && fromFork {
		from, err = r.fork(ctx, from, to, spec)
	}
	return from, to, err
}

func (r *Repo) withParent(ctx context.Context, rev string) (parent, commit Info, err error) {
	if commit, err = r.Info(ctx, rev); err == nil && len(commit.Parents) > 0 {
		parent, err = r.parent(ctx, commit, commit.Parents[0])
	}
	return parent, commit, err
}

func (r *Repo) fork(ctx context.Context, a, b Info, spec string) (Info, error) {
	hash, err := git.Line(ctx, r.Top, "merge-base", a.Hash, b.Hash)
	switch {
	case git.IsNo(err) && r.IsShallow():
		return Info{}, problem.New(deepen, "this shallow clone lacks the common ancestor of %s", spec)
	case git.IsNo(err):
		return Info{}, problem.Setup("Use two dots to compare the commits directly.", "the two sides of %s have no common ancestor", spec)
	case err != nil:
		return Info{}, err
	}
	return r.Info(ctx, hash)
}

// Log lists the newest commits that lead from one commit to another, up to limit and oldest first.
func (r *Repo) Log(ctx context.Context, from, to Info, limit int) (commits []Info, err error) {
	switch {
	case from.Hash == to.Hash:
		return nil, nil
	case from.Hash == "" && len(to.Parents) == 0, slices.Equal(to.Parents, []string{from.Hash}):
		return []Info{to}, nil
	}
	out, err := git.Run(ctx, r.Top, "log", "-z", "--reverse", "--topo-order", "--no-show-signature", "--encoding=UTF-8", "--format=%H %B",
		"--max-count="+strconv.Itoa(limit), strings.TrimPrefix(from.Hash+".."+to.Hash, ".."), "--")
	for _, record := range git.Split(out) {
		hash, message, _ := strings.Cut(record, " ")
		commits = append(commits, Info{Hash: hash, Message: strings.TrimSpace(message)})
	}
	return commits, err
}
