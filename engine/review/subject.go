package review

import (
	"context"
	"fmt"
	"io/fs"
	"strings"

	"hypervigilant/gitwatch"
	"hypervigilant/internal/change"
	"hypervigilant/internal/git"
	"hypervigilant/internal/problem"
)

// A subject is what is under review.
type subject struct {
	*gitwatch.Diff
	files fs.FS  // the project at the end of the range
	note  string // tells the agent which changes these are
}

func readSubject(ctx context.Context, repo *gitwatch.Repo, opts Options, filter gitwatch.Filter) (s subject, err error) {
	if opts.Staged {
		if s.Diff, err = repo.Staged(ctx, filter); err == nil {
			s.note = "The staged changes, not yet committed."
			s.files, err = repo.Index(ctx)
		}
	} else if s.Diff, err = repo.Range(ctx, opts.Range, filter); err == nil {
		s.note = fmt.Sprintf("Commit %s:\n%s", gitwatch.Short(s.Hash), s.Message)
		if strings.Contains(opts.Range, "..") {
			s.note = fmt.Sprintf("The changes from %s to %s, whose subject is:\n%s", gitwatch.Short(s.Base), gitwatch.Short(s.Hash), s.Subject())
		}
		s.files, err = repo.Tree(ctx, s.Hash)
	}
	if err == nil && s.Truncated {
		err = problem.New(narrow, "the range is too large: its files hold more than %d MiB of text", change.MaxBatchText>>20)
	}
	return s, err
}

// branch is "" on a detached HEAD. The full name is asked for, as the short one changes when a tag shares it.
func branch(ctx context.Context, repo *gitwatch.Repo) (string, error) {
	ref, err := git.Line(ctx, repo.Top, "symbolic-ref", "--quiet", "HEAD")
	if git.IsNo(err) {
		return "", nil
	}
	return strings.TrimPrefix(ref, "refs/heads/"), err
}
