// Package hooks installs the git hooks, and reads the queue of commits that they write.
//
// Each hook holds one line, which runs .git/hypervigilant/hook. That script adds an
// entry to the queue of every project that is registered in the checkout, and starts
// a worker in the background. None of this is in the state folder, whose place a
// checked-out branch could change.
//
// Start with For, which gives a Project. Install, Uninstall and Status manage its hooks.
// Pending and Remove read its queue, and CatchUp adds the commits that ran no hook.
// What an entry means for the agent is decided in package gitwatch.
package hooks

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/zeebo/xxh3"

	"hypervigilant/internal/config"
	"hypervigilant/internal/drive"
	"hypervigilant/internal/git"
)

// Names below a git folder. The hook script knows them too.
const (
	home        = "hypervigilant"
	projectFile = "project"
	queueDir    = "queue"
	hookedDir   = "hooked"
	cursorFile  = "cursor"
	noticeFile  = "notice"
	logFile     = "worker.log"
	pinFile     = "pin.json"
	lockFile    = "worker.lock"
)

// Project is one configuration's place in one checkout, installed or not.
type Project struct {
	repo   *git.Repo
	config string // "" for the root's own; relative to the checkout's top if it lies inside
	dir    string
}

// For locates the project at repo's root. configFile may be "" for the root's own configuration.
func For(repo *git.Repo, configFile string) *Project {
	p := &Project{repo: repo, config: configName(repo, configFile)}
	p.dir = filepath.Join(repo.GitDir, home, fmt.Sprintf("%016x", xxh3.HashString(repo.Prefix+"\x00"+p.config)))
	return p
}

// Find is like For, and first finds the repository that holds root.
func Find(root, configFile string) (*Project, error) {
	repo, err := git.Find(root)
	if err != nil {
		return nil, err
	}
	return For(repo, configFile), nil
}

func configName(repo *git.Repo, file string) string {
	if file == "" {
		return ""
	}
	file, _ = filepath.Abs(file)
	file = filepath.Join(drive.RealPath(filepath.Dir(file)), filepath.Base(file))
	if file == config.Find(repo.Root()) {
		return ""
	}
	if name, ok := within(repo.Top, file); ok {
		file = name
	}
	return filepath.ToSlash(file)
}

// within spells path from dir, and reports whether it lies there.
func within(dir, path string) (string, bool) {
	name, err := filepath.Rel(dir, path)
	return name, err == nil && filepath.IsLocal(name)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Installed reports whether `hooks install` has been run for the project.
func (p *Project) Installed() bool { return exists(filepath.Join(p.dir, projectFile)) }

// Log is the file that the worker's output goes to.
func (p *Project) Log() string { return filepath.Join(p.dir, logFile) }

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// replace writes a file whole, since a hook may be reading it.
func replace(path, text string, mode fs.FileMode) error {
	temp := fmt.Sprintf("%s.%d.tmp", path, os.Getpid())
	defer os.Remove(temp)
	if err := os.WriteFile(temp, []byte(text), mode); err != nil {
		return err
	}
	if err := os.Chmod(temp, mode); err != nil {
		return err
	}
	return os.Rename(temp, path)
}
