package selection

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"hypervigilant/internal/git"
	"hypervigilant/internal/problem"
)

// maxPathspecs is the number of paths past which listing git's whole index is cheaper than naming them.
const maxPathspecs = 32

// ignoreRules finds the repository whose rules apply to the root.
type ignoreRules struct {
	root      string
	respected bool
	found     atomic.Pointer[repository]
}

type repository struct {
	*git.Repo
	ignoresRoot bool
}

// Ignored asks git which of these files and folders it ignores right now. A
// tracked file, or a folder that holds one, is not ignored. With an error, all are.
func (s *Selection) Ignored(ctx context.Context, paths []string) ([]bool, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	ignored := make([]bool, len(paths))
	repo, err := s.ignore.applying(ctx)
	if repo != nil {
		ignored, err = ignoredIn(ctx, s.ignore.root, paths)
	}
	if err != nil {
		return slices.Repeat([]bool{true}, len(paths)), explain(err)
	}
	return ignored, nil
}

// IgnoreFiles names what decides the answers of Ignored, apart from the
// .gitignore files below the root. It is empty until Ignored has met a repository.
func (s *Selection) IgnoreFiles() (rules []string, index string) {
	repo := s.ignore.found.Load()
	if repo == nil || repo.ignoresRoot {
		return nil, ""
	}
	rules = []string{filepath.Join(repo.CommonDir, "info", "exclude")}
	for dir := path.Clean(repo.Prefix); dir != "."; {
		dir = path.Dir(dir)
		rules = append(rules, filepath.Join(repo.Top, dir, ".gitignore"))
	}
	return rules, filepath.Join(repo.GitDir, "index")
}

// applying is nil when git's rules have no effect. A plain folder is looked
// at again each time, because it may become a repository.
func (r *ignoreRules) applying(ctx context.Context) (*repository, error) {
	if !r.respected {
		return nil, nil
	}
	repo := r.found.Load()
	if repo == nil {
		found, err := git.Find(r.root)
		if errors.Is(err, git.ErrNotRepository) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		repo = &repository{Repo: found}
		if found.Prefix != "" {
			ignored, err := ignoredIn(ctx, found.Top, []string{path.Clean(found.Prefix)})
			if err != nil {
				return nil, err
			}
			repo.ignoresRoot = ignored[0]
		}
		r.found.Store(repo)
	}
	if repo.ignoresRoot {
		return nil, nil
	}
	if _, err := os.Stat(repo.GitDir); errors.Is(err, os.ErrNotExist) {
		r.found.Store(nil)
		return r.applying(ctx)
	}
	return repo, nil
}

// ignoredIn matches the patterns first and consults the index only about the
// matches. Left to itself, check-ignore searches the whole index for each path.
func ignoredIn(ctx context.Context, dir string, paths []string) ([]bool, error) {
	cmd := git.Command(ctx, dir, "check-ignore", "--no-index", "--stdin", "-z")
	cmd.Env = append(cmd.Env, "GIT_FLUSH=0")
	// "./" keeps a leading colon from being read as pathspec magic.
	cmd.Stdin = strings.NewReader("./" + strings.Join(paths, "\x00./") + "\x00")
	out, err := git.Output(cmd)
	if err != nil && !git.IsNo(err) {
		return nil, err
	}
	matches := git.Split(out)
	tracked, err := trackedAmong(ctx, dir, matches)
	if err != nil {
		return nil, err
	}
	matched := make(map[string]bool, len(matches))
	for _, match := range matches {
		matched[strings.TrimPrefix(match, "./")] = true
	}
	for _, file := range tracked {
		for ; file != "."; file = path.Dir(file) {
			delete(matched, file)
		}
	}
	ignored := make([]bool, len(paths))
	for i, path := range paths {
		ignored[i] = matched[path]
	}
	return ignored, nil
}

// trackedAmong lists at least the tracked files at or below paths.
func trackedAmong(ctx context.Context, dir string, paths []string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	args := []string{"ls-files", "--cached", "--recurse-submodules", "-z", "--"}
	if len(paths) <= maxPathspecs {
		args = append(args, paths...)
	}
	out, err := git.Run(ctx, dir, args...)
	return git.Split(out), err
}

func explain(err error) error {
	return problem.New("Make `git status` work in this folder, or set respect_gitignore = false.",
		"cannot tell which files git ignores: %w", err)
}
