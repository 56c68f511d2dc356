package selection

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"sync"

	"hypervigilant/internal/git"
)

// IgnoredNow answers for a whole walk with one run of git, and one more for each repository inside the root.
func (s *Selection) IgnoredNow(ctx context.Context) (func(path string, isDir bool) bool, error) {
	repo, err := s.ignore.applying(ctx)
	if repo == nil && err == nil {
		return func(string, bool) bool { return false }, nil
	}
	walk := &ignoredWalk{root: s.ignore.root, listed: map[string]bool{}, folders: map[string]bool{".": false}}
	if err == nil {
		err = walk.list(ctx, ".")
	}
	if err != nil {
		return func(string, bool) bool { return true }, explain(err)
	}
	return func(path string, isDir bool) bool { return walk.ignores(ctx, path, isDir) }, nil
}

// ignoredWalk holds git's list of what it ignores.
type ignoredWalk struct {
	root    string
	mu      sync.Mutex
	listed  map[string]bool // a folder ends in a slash
	folders map[string]bool // verdicts so far
}

func (w *ignoredWalk) list(ctx context.Context, dir string) error {
	out, err := git.Run(ctx, filepath.Join(w.root, dir), "ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z")
	for _, name := range git.Split(out) {
		if dir != "." {
			name = dir + "/" + name
		}
		w.listed[name] = true
	}
	return err
}

func (w *ignoredWalk) ignores(ctx context.Context, name string, isDir bool) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if isDir {
		return w.ignoresFolder(ctx, path.Clean(name))
	}
	return w.ignoresFolder(ctx, path.Dir(name)) || w.listed[name]
}

func (w *ignoredWalk) ignoresFolder(ctx context.Context, dir string) bool {
	ignored, known := w.folders[dir]
	if known || dir == path.Dir(dir) {
		return ignored
	}
	ignored = w.ignoresFolder(ctx, path.Dir(dir)) || w.listed[dir+"/"]
	if !ignored {
		// Git stops at the top of another repository.
		if _, err := os.Lstat(filepath.Join(w.root, dir, ".git")); err == nil {
			ignored = w.list(ctx, dir) != nil
		}
	}
	w.folders[dir] = ignored
	return ignored
}
