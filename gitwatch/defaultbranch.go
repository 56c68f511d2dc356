package gitwatch

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hypervigilant/internal/git"
)

const remoteHead = "refs/remotes/origin/HEAD"

// usualDefaults stand in for the default branch where no remote names one.
var usualDefaults = []string{"main", "master", "trunk"}

// Trusted returns a function that says where to read a file that tells how to review. That is the folder, unless
// the commit which is checked out has another version than the default branch: then it is the default branch.
// So a person's own edit counts at once, and one that came with someone's branch does not.
func (r *Repo) Trusted(ctx context.Context, folder fs.FS) (func(path string) fs.FS, error) {
	inFolder := func(string) fs.FS { return folder }
	if r.isOnDefault() { // the usual case, which needs no process
		return inFolder, nil
	}
	commit, err := r.defaultCommit(ctx)
	if err != nil || commit == "" || r.isOnDefault() {
		return inFolder, err
	}
	base, err := r.treeAt(ctx, commit)
	if err != nil {
		return nil, err
	}
	head, err := r.treeAt(ctx, "HEAD")
	if err != nil { // a branch without a commit
		return func(string) fs.FS { return base }, nil //nolint:nilerr // the default branch alone is safe
	}
	return func(path string) fs.FS {
		ours, headErr := head.find(path)
		theirs, baseErr := base.find(path)
		if ours == theirs && headErr == nil && baseErr == nil {
			return folder
		}
		return base
	}, nil
}

func (r *Repo) treeAt(ctx context.Context, rev string) (*treeFS, error) {
	commit, err := r.Info(ctx, rev)
	if err != nil {
		return nil, err
	}
	return r.treeFS(ctx, commit)
}

func (r *Repo) isOnDefault() bool {
	name := r.defaultRef.Load()
	head, _ := os.ReadFile(filepath.Join(r.GitDir, "HEAD")) // if it cannot be read, git is asked
	if name == nil {                                        // the first of the candidates needs no search
		remote, _ := os.ReadFile(filepath.Join(r.CommonDir, remoteHead))
		branch := strings.TrimPrefix(strings.TrimSpace(string(remote)), "ref: refs/remotes/origin/")
		name = new("refs/heads/" + cmp.Or(branch, usualDefaults[0]))
	}
	return strings.TrimSpace(string(head)) == "ref: "+*name
}

// defaultCommit is the end of the default branch, the local one if there is one. It is "" if no branch is the default.
func (r *Repo) defaultCommit(ctx context.Context) (string, error) {
	names := usualDefaults
	found, err := r.refs(ctx, append(candidates(names), remoteHead))
	if name, ok := strings.CutPrefix(found[remoteHead].target, "refs/remotes/origin/"); ok {
		if names = []string{name}; !slices.Contains(usualDefaults, name) {
			found, err = r.refs(ctx, candidates(names))
		}
	}
	for _, name := range candidates(names) {
		if ref, ok := found[name]; ok {
			r.defaultRef.Store(&name)
			return ref.commit, nil
		}
	}
	return "", err
}

func candidates(names []string) (refs []string) {
	for _, name := range names {
		refs = append(refs, "refs/heads/"+name, "refs/remotes/origin/"+name)
	}
	return refs
}

type ref struct{ commit, target string }

func (r *Repo) refs(ctx context.Context, names []string) (map[string]ref, error) {
	out, err := git.Run(ctx, r.Top, append([]string{"for-each-ref", "--format=%(refname) %(objectname) %(symref)"}, names...)...)
	found := map[string]ref{}
	for line := range strings.Lines(string(out)) {
		if fields := strings.Split(strings.TrimSuffix(line, "\n"), " "); len(fields) == 3 {
			found[fields[0]] = ref{fields[1], fields[2]}
		}
	}
	return found, err
}
