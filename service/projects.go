package service

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"hypervigilant/engine/project"
	"hypervigilant/internal/config"
	"hypervigilant/internal/drive"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
)

// What the service's folder holds.
const (
	projectsFile = "projects.json"
	projectsLock = "projects.lock" // held while that file is changed
	statusFile   = "status.json"
	runLock      = "run.lock" // held by the one service
)

const (
	projectsFormat = 1
	lockRetry      = 5 * time.Millisecond
)

// Entry is a project that has been added.
type Entry struct {
	Root    string `json:"root"`
	Config  string `json:"config,omitempty"` // "" for the root's own
	Commits bool   `json:"commits_only"`
	// Added is when, in milliseconds since 1970. A project that is added again is thus started again.
	Added int64 `json:"added_ms"`
}

// isFor reports that both name one project, whatever they take of it.
func (e Entry) isFor(other Entry) bool { return e.Root == other.Root && e.Config == other.Config }

type projectList struct {
	Format   int     `json:"format"`
	Projects []Entry `json:"projects"`
}

// Dir is the service's folder, which only this user can read. It need not exist.
func Dir() (string, error) { return project.UserFolder("service") }

// Add accepts a project's configuration as `hooks install` does, and hands the project to the service.
// It replaces an earlier entry. A running service has taken it up by the time that it returns.
func Add(ctx context.Context, p *project.Project, commits bool) (Project, error) {
	entry := Entry{Root: p.Root, Config: p.OtherConfig(), Commits: commits, Added: time.Now().UnixMilli()}
	if err := p.Accept(ctx); err != nil {
		return Project{}, err
	}
	dir, err := editProjects(ctx, func(entries []Entry) ([]Entry, error) {
		return append(slices.DeleteFunc(entries, entry.isFor), entry), nil
	})
	if err != nil {
		return Project{}, err
	}
	return awaitStatus(ctx, dir, entry, func(now Project, listed bool) bool { return listed && now.State != Starting })
}

// Remove takes out the project at path, or with no path the one that holds the current folder. The folder need
// not exist or be valid. A running service has let go of it by the time that it returns.
func Remove(ctx context.Context, path, configFile string) (removed Entry, err error) {
	dir, err := editProjects(ctx, func(entries []Entry) ([]Entry, error) {
		if removed, err = find(entries, path, configFile); err != nil {
			return nil, err
		}
		return slices.DeleteFunc(entries, removed.isFor), nil
	})
	if err == nil {
		_, err = awaitStatus(ctx, dir, removed, func(_ Project, listed bool) bool { return !listed })
	}
	return removed, err
}

// find tries the path as it is spelled first, because its drive may hang.
func find(entries []Entry, path, configFile string) (Entry, error) {
	root, err := filepath.Abs(path)
	if err != nil {
		return Entry{}, err
	}
	isAt := func(e Entry) bool { return e.Root == root }
	if !slices.ContainsFunc(entries, isAt) {
		if located, err := project.Locate(path, configFile); err == nil {
			root = located
		} else {
			root = filepath.Join(drive.RealPath(filepath.Dir(root)), filepath.Base(root))
		}
	}
	wanted := Entry{Root: root}
	if configFile != "" {
		if wanted.Config, err = otherConfig(root, configFile); err != nil {
			return Entry{}, err
		}
	}
	if i := slices.IndexFunc(entries, wanted.isFor); i >= 0 {
		return entries[i], nil
	}
	return Entry{}, problem.Setup("`hypervigilant service list` shows its projects.", "%s is not in the service", root)
}

// otherConfig spells a configuration as Add has. One that is gone or invalid is taken as it was typed.
func otherConfig(root, configFile string) (string, error) {
	if p, err := project.Load(root, configFile); err == nil {
		return p.OtherConfig(), nil
	}
	file, err := filepath.Abs(configFile)
	if file == filepath.Join(root, config.FileName) {
		return "", err
	}
	return file, err
}

func readProjects(dir string) ([]Entry, error) {
	file := filepath.Join(dir, projectsFile)
	var list projectList
	err := readJSON(file, &list)
	if err == nil && slices.ContainsFunc(list.Projects, func(e Entry) bool { return !filepath.IsAbs(e.Root) }) {
		err = errors.New("a root is not an absolute path")
	}
	switch {
	case list.Format > projectsFormat:
		return nil, problem.Setup("Upgrade hypervigilant.", "%s has format %d, and this hypervigilant reads up to %d", file, list.Format, projectsFormat)
	case err != nil:
		return nil, problem.Setup("Move it away, and add the projects again.", "cannot read %s: %w", file, err)
	}
	return list.Projects, nil
}

func editProjects(ctx context.Context, edit func([]Entry) ([]Entry, error)) (dir string, err error) {
	if dir, err = makeDir(); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(dir, projectsLock))
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return "", err
	}
	defer func() { _ = lock.Unlock() }()
	entries, err := readProjects(dir)
	if err != nil {
		return "", err
	}
	if entries, err = edit(entries); err != nil {
		return "", err
	}
	return dir, writeJSON(filepath.Join(dir, projectsFile), projectList{projectsFormat, entries})
}

func makeDir() (string, error) {
	dir, err := Dir()
	if err != nil {
		return "", err
	}
	return dir, os.MkdirAll(dir, 0o700)
}

// readJSON leaves into as it is when there is no file.
func readJSON(file string, into any) error {
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), into)
}

func writeJSON(file string, value any) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return store.Replace(file, bytes.NewReader(append(text, '\n')), 0o600)
}
