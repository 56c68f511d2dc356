// Package gitwatch reads what git knows about a project. It never writes to a repository.
//
// Open gives a Repo, which does three things:
//
//   - Commit, Range and Staged turn history into changes, and Tree and Index show it as read-only file systems.
//   - Resolve decides what the agent is told of a commit that a hook has queued.
//   - Attribute tells the changes that git made to a folder from the person's own, by the reflog.
//
// go-git reads the objects, and the git program those that go-git cannot read or would be slow to.
// All paths are relative to the project, which may be a subfolder of its repository.
package gitwatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync/atomic"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"hypervigilant/internal/git"
	"hypervigilant/internal/problem"
)

// Repo reads one project's part of a repository. It is safe for concurrent use.
type Repo struct {
	Reflog
	objects    *objects
	defaultRef atomic.Pointer[string] // the default branch, once it has been looked up
	scratch    string                 // the temporary folder of AllAdded, or ""
}

// Open finds the repository that holds root. Reading stops when ctx ends.
func Open(ctx context.Context, root string) (*Repo, error) {
	repo, err := git.Find(root)
	if err != nil {
		return nil, err
	}
	return &Repo{Reflog: Reflog{repo}, objects: newObjects(ctx, repo)}, nil
}

// Close releases open packs and any helper process.
func (r *Repo) Close() {
	r.objects.release()
	if r.scratch != "" {
		_ = os.RemoveAll(r.scratch)
	}
}

// Info is what a commit says of itself.
type Info struct {
	Hash    string
	Parents []string
	Message string
	tree    string
}

// Subject is the first line of the message.
func (c Info) Subject() string {
	subject, _, _ := strings.Cut(c.Message, "\n")
	return subject
}

// Info reads the commit that rev names. A commit that is not there gives ErrMissing.
func (r *Repo) Info(ctx context.Context, rev string) (Info, error) {
	if rev == "HEAD" {
		head, _ := r.Head(ctx) // git says below what is wrong
		rev = cmp.Or(head, rev)
	}
	if git.IsHash(rev) {
		if strings.Trim(rev, "0") == "" {
			return Info{}, problem.Setup("A newly pushed branch has no previous commit: compare with its base branch, as in origin/main...HEAD.",
				"%s is all zeros, which names no commit", Short(rev))
		}
		obj, err := r.objects.read(rev, anySize)
		switch {
		case errors.Is(err, ErrMissing):
			return Info{}, r.unknown(rev)
		case err != nil:
			return Info{}, err
		case obj.kind == plumbing.CommitObject && isSHA256(rev):
			return r.infoFromGit(ctx, rev)
		case obj.kind == plumbing.CommitObject:
			return decodeCommit(rev, obj)
		}
	}
	hash, err := git.Line(ctx, r.Top, "rev-parse", "--quiet", "--verify", "--end-of-options", rev+"^{commit}")
	if git.IsNo(err) || err == nil && !git.IsHash(hash) {
		if head, err := r.Head(ctx); err == nil && head == "" {
			return Info{}, problem.Setup("Make a first commit.", "%s has no commit yet", r.Top)
		}
		return Info{}, r.unknown(rev)
	}
	if err != nil {
		return Info{}, err
	}
	return r.Info(ctx, hash)
}

func decodeCommit(hash string, obj rawObject) (Info, error) {
	var commit object.Commit
	if err := commit.Decode(obj.encoded()); err != nil {
		return Info{}, fmt.Errorf("commit %s: %w", Short(hash), err)
	}
	info := Info{Hash: hash, Message: strings.TrimSpace(commit.Message), tree: commit.TreeHash.String()}
	for _, parent := range commit.ParentHashes {
		info.Parents = append(info.Parents, parent.String())
	}
	return info, nil
}

const deepen = "Fetch the history with `git fetch --unshallow`, or set `fetch-depth: 0` on GitHub Actions and `GIT_DEPTH: 0` on GitLab."

func (r *Repo) unknown(rev string) error {
	if r.IsShallow() {
		return problem.New(deepen, "revision %q is %w, which is a shallow clone", rev, ErrMissing)
	}
	return problem.Setup("Check its spelling, or fetch it first.", "revision %q is %w", rev, ErrMissing)
}

// parent reads a parent of c, which a shallow clone may have cut off.
func (r *Repo) parent(ctx context.Context, c Info, hash string) (Info, error) {
	parent, err := r.Info(ctx, hash)
	if err != nil {
		return Info{}, fmt.Errorf("the parent of commit %s: %w", Short(c.Hash), err)
	}
	return parent, nil
}
