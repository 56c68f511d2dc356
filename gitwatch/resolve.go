package gitwatch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hypervigilant/internal/change"
	"hypervigilant/internal/git"
)

// maxMessage bounds the characters of a commit's message that the agent is given.
const maxMessage = 4000

// Kind says which git command has queued a commit.
type Kind string

// The hook script writes these words.
const (
	KindCommit Kind = "commit"
	KindPick   Kind = "pick"  // a commit made by a rebase or by `git am`, which may yet be aborted
	KindAmend  Kind = "amend" // follows the KindCommit of an amend; Base is what it replaced
	KindMerge  Kind = "merge" // a merge or pull; Base is where the branch was
)

// Queued is a commit that a hook has reported.
type Queued struct {
	Kind         Kind
	Commit, Base string
	Branch       string // "" on a detached HEAD
}

// Delivery is what the agent is told of a queued commit.
type Delivery struct {
	Commit     string
	Branch     string
	PatchID    string // to be remembered with Commit, unless it is ""
	Header     string // "" when nothing is to be sent
	Changes    []change.Change
	Skipped    []change.Skip
	Unselected []string
}

// Seen returns the latest commit that brought a patch, or "".
type Seen func(patchID string) (commit string, err error)

// Resolve decides what the agent is told of a queued commit. Call it for one after the other,
// and not during a rebase. After ErrMissing there is no point in trying again.
func (r *Repo) Resolve(ctx context.Context, e Queued, filter Filter, seen Seen) (Delivery, error) {
	commit, err := r.Info(ctx, e.Commit)
	if err != nil {
		return Delivery{}, err
	}
	if e.Kind == KindPick && e.Branch == "" { // `git rebase --apply` does not tell the hook
		if e.Branch, err = r.Branch(ctx); err != nil {
			return Delivery{}, err
		}
	}
	res := resolver{r, e, commit, filter, seen}
	d, err := res.describe(ctx)
	if err != nil || d.Header == "" {
		return d, err
	}
	d.Branch = e.Branch
	return res.unlessSeen(ctx, d)
}

type resolver struct {
	repo   *Repo
	entry  Queued
	commit Info
	filter Filter
	seen   Seen
}

func (r resolver) describe(ctx context.Context) (Delivery, error) {
	switch {
	case r.entry.Kind == KindMerge && len(r.commit.Parents) > 1 && r.commit.Parents[0] == r.entry.Base && isOptedOut(r.commit.Message):
	case r.entry.Kind == KindMerge:
		return r.summary(ctx, r.entry.Base)
	case isOptedOut(r.commit.Message):
	case r.entry.Kind == KindAmend && isAgents(r.commit.Message):
		// The message is still the agent's, but what was added is the person's.
		return r.patch(r.repo.Range(ctx, r.entry.Base+".."+r.commit.Hash, r.filter))
	case r.entry.Kind == KindAmend, isAgents(r.commit.Message):
	case len(r.commit.Parents) > 1:
		return r.resolvedMerge(ctx)
	default:
		return r.patch(r.repo.Commit(ctx, r.commit.Hash, r.filter))
	}
	return Delivery{}, nil
}

func (r resolver) patch(diff *Diff, err error) (Delivery, error) {
	if err != nil {
		return Delivery{}, err
	}
	d := Delivery{Commit: r.commit.Hash, Changes: diff.Changes, Skipped: diff.Skipped, Unselected: diff.Unselected}
	if len(d.Changes) > 0 {
		d.PatchID = diff.PatchID()
		d.Header = Heading(d.Commit, r.entry.Branch) + fmt.Sprintf("%.*s", maxMessage, r.commit.Message)
	}
	return d, nil
}

// resolvedMerge is a merge that the person committed: a summary, and the files that they had to resolve.
func (r resolver) resolvedMerge(ctx context.Context) (Delivery, error) {
	summary, err := r.summary(ctx, r.commit.Parents[0])
	if err != nil {
		return Delivery{}, err
	}
	d, err := r.patch(r.repo.resolution(ctx, r.commit, r.filter))
	if err != nil || d.Header == "" {
		return summary, err
	}
	d.Header = strings.TrimSpace(d.Header + "\n" + summary.Header)
	return d, nil
}

// summary tells what came in since base, unless that is only the agent's own work.
func (r resolver) summary(ctx context.Context, base string) (Delivery, error) {
	out, err := git.Run(ctx, r.repo.Top, "log", "-z", "--no-merges", "--no-show-signature", "--ignore-missing", "--format=%B", r.commit.Hash, "^"+base, "--")
	if err != nil {
		return Delivery{}, err
	}
	var subjects []string
	for _, message := range git.Split(out) {
		if !isAgents(message) && !isOptedOut(message) {
			subjects = append(subjects, Info{Message: message}.Subject())
		}
	}
	if len(subjects) == 0 {
		return Delivery{}, nil
	}
	from, err := r.fork(ctx, base)
	if err != nil {
		return Delivery{}, err
	}
	paths, err := r.repo.paths(ctx, from, r.commit, r.filter)
	if err != nil || len(paths) == 0 {
		return Delivery{}, err
	}
	tips := []string{from.Hash, r.commit.Hash}
	if slices.Contains(r.commit.Parents, base) && len(r.commit.Parents) > 1 {
		tips = r.commit.Parents // which an amend of the merge's message leaves alone
	}
	return Delivery{
		Commit:  r.commit.Hash,
		PatchID: "merge " + strings.Join(tips, " "),
		Header: fmt.Sprintf("A merge or pull brought %s up to %s. This is a summary, with no diff.\nCommits: %s\nFiles: %s",
			DescribeBranch(r.entry.Branch), r.commit.Hash, Summarize(subjects), Summarize(paths)),
	}, nil
}

// fork returns the commit to compare a pull with. It lies before the person's own commits, if the pull has rebased them.
func (r resolver) fork(ctx context.Context, base string) (Info, error) {
	if hash, err := git.Line(ctx, r.repo.Top, "merge-base", base, r.commit.Hash); err == nil {
		base = hash
	}
	return r.repo.Info(ctx, base)
}

// unlessSeen empties a delivery that the agent has had, or that a rebase has dropped again.
func (r resolver) unlessSeen(ctx context.Context, d Delivery) (Delivery, error) {
	earlier, err := r.seen(d.PatchID)
	if err != nil {
		return Delivery{}, err
	}
	if earlier == "" {
		if kept, err := r.isKept(ctx); err != nil || !kept {
			return Delivery{}, err
		}
		return d, nil
	}
	if again, err := r.isReapplied(ctx, earlier); err != nil || again {
		return d, err
	}
	return Delivery{Commit: d.Commit, PatchID: d.PatchID}, nil
}

// isReapplied reports a patch that was reverted and is now made again. A rebased copy of the earlier commit is not one.
func (r resolver) isReapplied(ctx context.Context, earlier string) (bool, error) {
	if r.entry.Kind != KindCommit || earlier == r.commit.Hash {
		return false, nil
	}
	if _, err := r.repo.Info(ctx, earlier); errors.Is(err, ErrMissing) {
		return false, nil
	}
	return r.repo.IsAncestor(ctx, earlier, r.commit.Hash)
}

// isKept reports whether a commit is still on a branch. The steps of a squash and the commits of an aborted rebase are not.
func (r resolver) isKept(ctx context.Context) (bool, error) {
	if r.entry.Kind != KindPick {
		return true, nil
	}
	lost, err := git.Run(ctx, r.repo.Top, "rev-list", "--max-count=1", r.commit.Hash, "--not", "--branches", "HEAD", "--")
	return len(lost) == 0, err
}
