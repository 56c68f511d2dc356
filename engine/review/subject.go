package review

import (
	"context"
	"embed"
	"io/fs"

	"hypervigilant/gitwatch"
	"hypervigilant/internal/change"
	"hypervigilant/internal/config"
	"hypervigilant/internal/selection"
)

// A subject is what is under review.
type subject struct {
	*gitwatch.Diff
	base, files fs.FS // the project before and after
	staged      bool
	dirty       bool
	commits     []gitwatch.Info // the newest of the range, oldest first
	about       string
	scope       scope
}

// readSubject takes the index as the end of the range for both --staged and --dirty: see Repo.AllAdded.
func readSubject(ctx context.Context, repo *gitwatch.Repo, access *selection.Access, cfg *config.Config, opts Options) (s subject, err error) {
	s = subject{staged: opts.Staged, dirty: opts.Dirty, about: opts.About, base: embed.FS{}}
	from, to, err := ends(ctx, repo, opts)
	if err != nil {
		return s, err
	}
	if from.Hash != "" {
		if s.base, err = repo.Tree(ctx, from.Hash); err != nil {
			return s, err
		}
	}
	if s.staged || s.dirty {
		s.files, err = repo.Index(ctx)
	} else {
		s.files, err = repo.Tree(ctx, to.Hash)
	}
	if err != nil {
		return s, err
	}
	if s.commits, err = repo.Log(ctx, from, to, maxCommits+1); err != nil {
		return s, err
	}
	s.scope = newScope(access.Selection, cfg, repo.Root(), s.base, s.files)
	// The limits of a review are on the patch, so max_file_size_bytes does not apply.
	filter := gitwatch.NewFilter(access, change.MaxBatchText)
	filter.Selects = s.scope.selects
	if s.staged || s.dirty {
		s.Diff, err = repo.Staged(ctx, from, filter)
	} else {
		s.Diff, err = repo.Between(ctx, from, to, filter)
	}
	return s, err
}

// ends finds the commits that bound the range. Uncommitted changes without a range lie past HEAD, which is then both.
func ends(ctx context.Context, repo *gitwatch.Repo, opts Options) (from, to gitwatch.Info, err error) {
	if opts.Range != "" || !opts.Staged && !opts.Dirty {
		from, to, err = repo.Ends(ctx, opts.Range)
		if err == nil && opts.Dirty {
			to, err = repo.Info(ctx, "HEAD")
		}
		return from, to, err
	}
	head, err := repo.Head(ctx)
	if err == nil && head != "" {
		to, err = repo.Info(ctx, head)
	}
	return to, to, err
}
