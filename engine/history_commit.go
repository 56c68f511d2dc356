package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"hypervigilant/deliver"
	"hypervigilant/gitwatch"
	"hypervigilant/hooks"
	"hypervigilant/internal/store"
)

// maxCopies bounds the reviewed commits that are compared with one that has no turn of its own.
const maxCopies = 200

// commitHistory is for a commit that has no finished turn under its own hash.
// It finds the turns of the same patch, or else says why there are none.
func (p *parts) commitHistory(ctx context.Context, filter store.TurnFilter) (h History, err error) {
	checkout, err := p.openFolder(ctx, p.project.Root, "")
	if err != nil || checkout.Repo == nil {
		return h, err
	}
	files := gitwatch.NewFilter(checkout.Guard.Access(), p.project.Config.MaxFileSizeBytes)
	d, err := checkout.Repo.Commit(ctx, filter.Commit, files)
	if err != nil {
		return h, ctx.Err() // git has pruned it, or it never was one
	}
	// A commit is in the queue, then in the outbox and then in the history, so they are read in that order.
	entries, err := p.queuedCommits()
	if err != nil {
		return h, err
	}
	queued := slices.ContainsFunc(entries, func(e hooks.Entry) bool { return e.Commit == d.Hash })
	original, err := p.originalOf(ctx, checkout.Repo, d, files)
	if err != nil {
		return h, err
	}
	name := "Commit " + gitwatch.Short(d.Hash)
	for _, hash := range slices.Compact([]string{d.Hash, cmp.Or(original, d.Hash)}) {
		owed, err := p.store.IsCommitOwed(hash)
		if err != nil {
			return h, err
		} else if owed {
			return History{Note: name + " is queued for review."}, nil
		}
		if turns, err := p.store.Turns(store.TurnFilter{Commit: hash, Limit: 1}); err != nil {
			return h, err
		} else if len(turns) > 0 {
			if filter.Commit = hash; hash != d.Hash {
				h.Note = name + " has the patch of " + gitwatch.Short(hash) + ", which was reviewed."
			}
			h.Turns, err = p.store.Turns(filter)
			return h, err
		}
	}
	return History{Note: name + whyUnreviewed(d, queued)}, nil
}

func whyUnreviewed(d *gitwatch.Diff, queued bool) string {
	switch {
	case d.WhySkipped() != "":
		return " was skipped: " + d.WhySkipped() + "."
	case len(d.Changes) == 0 && len(d.Skipped) > 0:
		return " was skipped. " + deliver.DescribeSkipped(d.Skipped)
	case len(d.Changes) == 0:
		return " was skipped: it changes no selected file."
	case queued:
		return " is queued for review."
	}
	return " has no review in the history; `hypervigilant review " + gitwatch.Short(d.Hash) + "` gives it one."
}

// originalOf finds a commit that was handed on with the patch of d: what d was before a rebase or a new message.
func (p *parts) originalOf(ctx context.Context, repo *gitwatch.Repo, d *gitwatch.Diff, files gitwatch.Filter) (string, error) {
	if len(d.Changes) == 0 {
		return "", nil
	}
	patch := d.PatchID()
	reviewed, err := p.store.CommitsWith(d.Changes[0].Path, maxCopies)
	if err != nil {
		return "", err
	}
	jobs, err := p.store.Jobs()
	if err != nil {
		return "", err
	}
	for _, job := range jobs {
		if job.Commit != "" {
			reviewed = append(reviewed, job.Commit)
		}
	}
	for _, hash := range reviewed {
		other, err := repo.Commit(ctx, hash, files)
		if errors.Is(err, gitwatch.ErrMissing) {
			continue
		} else if err != nil {
			return "", err
		}
		if other.PatchID() == patch {
			return hash, nil
		}
	}
	return "", nil
}
