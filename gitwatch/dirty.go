package gitwatch

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"hypervigilant/internal/git"
	"hypervigilant/internal/problem"
)

// Uncommitted names the project's files that differ from HEAD, untracked ones included.
func (r *Repo) Uncommitted(ctx context.Context) (paths []string, err error) {
	out, err := git.Run(ctx, r.Root(), "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", ".")
	for _, line := range git.Split(out) {
		paths = append(paths, strings.TrimPrefix(line[len("XY "):], r.Prefix))
	}
	return paths, err
}

// AllAdded is the repository as it would be after `git add --all`, so that Staged and Index show the working tree.
// Git thus applies its own rules for ignoring, line endings and filters. The new index and objects go
// into a temporary folder, which Close removes, and the real ones stay as they are.
func (r *Repo) AllAdded(ctx context.Context) (*Repo, error) {
	dir, err := os.MkdirTemp("", "hypervigilant-review-")
	if err != nil {
		return nil, err
	}
	index, objects := filepath.Join(dir, "index"), filepath.Join(dir, "objects")
	added := &Repo{Reflog: r.Reflog, objects: newObjects(ctx, r.Repo), scratch: dir}
	added.objects.program.env = []string{"GIT_INDEX_FILE=" + index, "GIT_OBJECT_DIRECTORY=" + objects}
	err = errors.Join(copyIndex(filepath.Join(r.GitDir, "index"), index), borrowObjects(filepath.Join(r.CommonDir, "objects"), objects))
	if err == nil {
		// A split index would be written beside the real one, and a hook would hear of a change that nobody made.
		_, err = added.onIndex(ctx, "-c", "core.splitIndex=false", "-c", "core.hooksPath="+dir, "-c", "core.safecrlf=false", "add", "--all", "--", ".")
	}
	if err != nil {
		added.Close()
		return nil, problem.New("Ignore or remove what `git add --all` cannot take.", "reading the working tree: %w", err)
	}
	return added, nil
}

// copyIndex keeps the file's time, by which git knows the entries that it must not trust.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // nothing was ever added
	} else if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, data, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

func borrowObjects(from, to string) error {
	if err := os.MkdirAll(filepath.Join(to, "info"), 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(to, "info", "alternates"), []byte(filepath.ToSlash(from)+"\n"), 0o600)
}
