package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"hypervigilant/internal/problem"
)

// ErrNotRepository means that no git checkout holds the folder.
var ErrNotRepository = errors.New("not in a git repository")

// IsAbsent reports that there is no repository, or no git to read one: the folder is a plain one.
func IsAbsent(err error) bool { return errors.Is(err, ErrNotRepository) || errors.Is(err, ErrNoGit) }

// Repo locates a folder in its checkout. Its paths are absolute, with links resolved.
type Repo struct {
	Top       string // the checkout's top folder
	GitDir    string // this checkout's metadata
	CommonDir string // what linked worktrees share; GitDir in the main checkout
	Prefix    string // the folder below Top: "" or slash-separated with a final slash
}

// Find locates dir. It runs no process when there is no .git at or above dir, or it has not changed since the last call.
func Find(dir string) (*Repo, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	outside := problem.Setup("Run this in a git checkout, or make one with `git init`.", "%s is %w", dir, ErrNotRepository)
	marker := nearestGit(dir)
	if marker == nil {
		return nil, outside
	} else if repo, ok := recall(dir, marker); ok {
		return repo, nil
	}
	cmd := Command(context.Background(), dir, "rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-common-dir", "--show-prefix")
	cmd.Env = append(cmd.Env, "LC_ALL=C")
	out, err := Output(cmd)
	if failed, ok := errors.AsType[*Error](err); ok && strings.Contains(failed.Stderr, "not a git repository") {
		return nil, outside
	}
	if err != nil {
		return nil, err
	}
	lines := strings.Split(strings.TrimSuffix(string(out), "\n"), "\n")
	if len(lines) != 4 {
		return nil, fmt.Errorf("the path of the repository at %q holds a line break", dir)
	}
	repo := Repo{Top: absolute(dir, lines[0]), GitDir: absolute(dir, lines[1]), CommonDir: absolute(dir, lines[2]), Prefix: lines[3]}
	remember(dir, marker, repo)
	return &repo, nil
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Root is the folder that Find was given.
func (r *Repo) Root() string { return filepath.Join(r.Top, r.Prefix) }

// NoIndex is a variable for a `git diff-tree` that only names files. That reads the whole index for the
// attributes in it, which in a large repository takes most of its time.
func (r *Repo) NoIndex() string { return "GIT_INDEX_FILE=" + filepath.Join(r.GitDir, "no-index") }

// HooksDir is where git looks for this checkout's hooks. It need not exist.
func (r *Repo) HooksDir(ctx context.Context) (string, error) {
	dir, err := Line(ctx, r.Top, "rev-parse", "--git-path", "hooks")
	return absolute(r.Top, dir), err
}

// Head is the commit that is checked out, or "" before the first one.
func (r *Repo) Head(ctx context.Context) (string, error) {
	// Reading the files saves a process, unless the branch is packed or in a reftable.
	head := readRef(r.GitDir, "HEAD")
	if ref, ok := strings.CutPrefix(head, "ref: "); ok {
		head = readRef(r.CommonDir, ref)
	}
	if IsHash(head) {
		return head, nil
	}
	return r.optional(ctx, "rev-parse", "--quiet", "--verify", "HEAD")
}

// Branch is the branch that is checked out, or "" when HEAD is detached.
func (r *Repo) Branch(ctx context.Context) (string, error) {
	// Reading the file saves a process. Under reftable it names no real branch.
	if name, ok := strings.CutPrefix(readRef(r.GitDir, "HEAD"), "ref: refs/heads/"); ok && name != ".invalid" {
		return name, nil
	}
	ref, err := r.optional(ctx, "symbolic-ref", "--quiet", "HEAD")
	return strings.TrimPrefix(ref, "refs/heads/"), err
}

// readRef is "" for a ref that has no file of its own.
func readRef(dir, ref string) string {
	text, _ := os.ReadFile(filepath.Join(dir, ref))
	return strings.TrimSpace(string(text))
}

// KeepsReflog reports whether git records the moves of HEAD, as it does unless that is turned off.
func (r *Repo) KeepsReflog(ctx context.Context) bool {
	setting, _ := r.optional(ctx, "config", "--type=bool-or-str", "core.logAllRefUpdates")
	return setting != "false"
}

func (r *Repo) optional(ctx context.Context, args ...string) (string, error) {
	line, err := Line(ctx, r.Top, args...)
	if IsNo(err) {
		return "", nil
	}
	return line, err
}

// IsAncestor reports whether descendant's history holds commit.
func (r *Repo) IsAncestor(ctx context.Context, commit, descendant string) (bool, error) {
	_, err := Run(ctx, r.Top, "merge-base", "--is-ancestor", commit, descendant)
	if IsNo(err) {
		return false, nil
	}
	return err == nil, err
}

// Operation names what git is in the middle of, such as "rebase", or is "". It runs no process.
func (r *Repo) Operation() string {
	for _, marker := range [...]struct{ file, operation string }{
		{"rebase-merge", "rebase"},
		{"rebase-apply/applying", "am"},
		{"rebase-apply", "rebase"},
		{"MERGE_HEAD", "merge"},
		{"CHERRY_PICK_HEAD", "cherry-pick"},
		{"REVERT_HEAD", "revert"},
		{"sequencer", "cherry-pick"},
		{"BISECT_LOG", "bisect"},
	} {
		if _, err := os.Lstat(filepath.Join(r.GitDir, marker.file)); err == nil {
			return marker.operation
		}
	}
	return ""
}

// IsShallow reports a clone that lacks older commits. It runs no process.
func (r *Repo) IsShallow() bool {
	_, err := os.Stat(filepath.Join(r.CommonDir, "shallow"))
	return err == nil
}

// IsPartial reports a clone that fetches objects when they are needed. It runs no process.
func (r *Repo) IsPartial() bool {
	packs, _ := fs.Glob(os.DirFS(r.CommonDir), "objects/pack/*.promisor")
	return len(packs) > 0
}
