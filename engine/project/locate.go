package project

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"hypervigilant/internal/config"
	"hypervigilant/internal/problem"
)

// Locate finds a command's root. With neither a path nor a configFile it is the nearest
// folder, from the current one up, that has a configuration, or else the current one.
func Locate(path, configFile string) (string, error) {
	start, err := Root(path)
	if err != nil || path != "" || configFile != "" {
		return start, err
	}
	return Nearest(start), nil
}

// Nearest is the first folder, from the absolute start up, that has a configuration, or else start.
func Nearest(start string) string {
	for dir := start; ; dir = filepath.Dir(dir) {
		if config.Find(dir) != "" && (dir == start || !isPublic(dir)) {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return start
		}
	}
}

// isPublic reports a folder like /tmp, where any user could have put a configuration.
func isPublic(dir string) bool {
	info, err := os.Stat(dir)
	return err == nil && info.Mode()&fs.ModeSticky != 0 && info.Mode().Perm()&0o002 != 0
}

// Root resolves the folder that a command was given.
func Root(path string) (string, error) {
	root, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(root)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", problem.Setup("Check the path, and that its drive is mounted.", "%s does not exist", root)
	case err != nil:
		return "", problem.Setup("Check the path, and that its drive is mounted.", "cannot open the project: %w", err)
	case !info.IsDir():
		return "", problem.Setup("Give the folder that holds it.", "%s is not a folder", root)
	}
	return filepath.EvalSymlinks(root)
}

// Path spells a path that the person typed as the project does: from the root, with slashes. It need not exist.
// A relative one starts at the current folder, or at the root if the command named the project.
func (p *Project) Path(typed string) (string, error) {
	path := filepath.Clean(typed)
	if !filepath.IsAbs(path) {
		path = filepath.Join(p.here, path)
	}
	if path, ok := Within(p.Root, path); ok {
		return path, nil
	}
	return "", problem.Setup("Give a path in that project, or name another project.", "%s is not inside %s", typed, p.Root)
}

// Within spells a clean absolute path from root, with slashes. Any folder above it may be the root under another name.
func Within(root, name string) (path string, ok bool) {
	for dir := name; root != "" && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if sameFile(dir, root) {
			return filepath.ToSlash(filepath.Clean("." + strings.TrimPrefix(name, dir))), true
		}
	}
	return "", false
}

// inRoot makes a path of the configuration absolute.
func (p *Project) inRoot(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(p.Root, path)
}
