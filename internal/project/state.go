package project

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/zeebo/xxh3"

	"hypervigilant/internal/config"
	"hypervigilant/internal/git"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
)

// OpenStore opens the state for writing, and creates it on the first run.
func (p *Project) OpenStore(ctx context.Context) (*store.Store, error) {
	return p.open(ctx, store.Open)
}

// ReadStore opens the state without changing anything on disk.
func (p *Project) ReadStore(ctx context.Context) (*store.Store, error) {
	return p.open(ctx, store.OpenReadOnly)
}

// ScratchStore opens a copy of the state that is never saved.
func (p *Project) ScratchStore(ctx context.Context) (*store.Store, error) {
	return p.open(ctx, store.OpenScratch)
}

func (p *Project) open(ctx context.Context, open func(dir string) (*store.Store, error)) (*store.Store, error) {
	if err := p.refuseTrackedState(ctx); err != nil {
		return nil, err
	}
	return open(p.StateDir)
}

// refuseTrackedState keeps a checkout from supplying a policy, or publishing stored text.
func (p *Project) refuseTrackedState(ctx context.Context) error {
	parent, name := filepath.Split(p.StateDir)
	if _, err := os.Lstat(p.StateDir); err != nil {
		return nil //nolint:nilerr // nothing is there to be tracked
	}
	if _, err := git.Find(parent); errors.Is(err, git.ErrNotRepository) || errors.Is(err, git.ErrNoGit) {
		return nil
	}
	tracked, err := git.Run(ctx, parent, "ls-files", "-z", "--", name)
	if len(tracked) > 0 {
		return problem.Setup("Remove them with `git rm -r "+name+"`, or set state_dir to another folder.",
			"git tracks files in the state folder %s", p.StateDir)
	}
	return err
}

// configuredStateDir is state_dir as an absolute path.
func (p *Project) configuredStateDir() string {
	if filepath.IsAbs(p.Config.StateDir) {
		return filepath.Clean(p.Config.StateDir)
	}
	return filepath.Join(p.Root, p.Config.StateDir)
}

// findStateDir keeps the default state off a network drive, where teammates would share it.
func (p *Project) findStateDir() (string, error) {
	if !p.Network || p.configuredStateDir() != filepath.Join(p.Root, config.DefaultStateDir) {
		return p.configuredStateDir(), nil
	}
	home, err := userStateDir()
	if err != nil {
		return "", problem.Setup("Set state_dir to a folder on this machine.", "no local folder for the state: %w", err)
	}
	return filepath.Join(home, "hypervigilant", fmt.Sprintf("%s-%016x", filepath.Base(p.Root), xxh3.HashString(p.Root))), nil
}

func userStateDir() (string, error) {
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	switch runtime.GOOS {
	case "darwin":
		return os.UserConfigDir()
	case "windows":
		return os.UserCacheDir() // the local, not the roaming, application data
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state"), err
}

// Conversations lists the stored ones, unless they belong to another agent or backend.
func (p *Project) Conversations(st *store.Store) ([]store.Conversation, error) {
	if bound, err := st.Agent(); err != nil || bound != p.AgentKey() {
		return nil, err
	}
	return st.Conversations()
}
