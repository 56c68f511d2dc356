package project

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/zeebo/xxh3"

	"hypervigilant/internal/config"
	"hypervigilant/internal/git"
	"hypervigilant/internal/legacy"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
)

// importedKey marks a store that has had its one chance to import the TypeScript program's state.
const importedKey = "imported"

var errNotImported = errors.New("the first run was cut short")

// OpenStore opens the state for writing, and creates it on the first run.
func (p *Project) OpenStore(ctx context.Context) (*store.Store, error) {
	return p.open(ctx, store.Open)
}

// ReadStore opens the state without changing anything on disk.
func (p *Project) ReadStore(ctx context.Context) (*store.Store, error) {
	st, err := p.open(ctx, store.OpenReadOnly)
	if errors.Is(err, errNotImported) {
		return p.ScratchStore(ctx)
	}
	return st, err
}

// ScratchStore opens a copy of the state that is never saved.
func (p *Project) ScratchStore(ctx context.Context) (*store.Store, error) {
	return p.open(ctx, store.OpenScratch)
}

func (p *Project) open(ctx context.Context, open func(dir string) (*store.Store, error)) (*store.Store, error) {
	for _, dir := range slices.Compact([]string{p.StateDir, p.configuredStateDir()}) {
		if err := refuseTracked(ctx, dir); err != nil {
			return nil, err
		}
	}
	st, err := open(p.StateDir)
	if err != nil {
		return nil, err
	}
	if err := p.importOnce(st); err != nil {
		_ = st.Close()
		return nil, err
	}
	return st, nil
}

func (p *Project) importOnce(st *store.Store) error {
	if done, err := st.Setting(importedKey); done != "" || err != nil {
		return store.Explain(p.StateDir, err)
	}
	if st.IsReadOnly() {
		return errNotImported
	}
	return st.Update(func(tx *store.Tx) error {
		if done, err := tx.Setting(importedKey); done != "" || err != nil {
			return err
		}
		// After a damaged store the old files are stale: their changes and their policy are history.
		if dir := p.configuredStateDir(); legacy.Exists(dir) && !store.WasSetAside(p.StateDir) {
			source := legacy.Source{Dir: dir, Root: p.Root, Config: p.Config, Selection: p.Selection(p.Root)}
			if err := source.Import(tx); err != nil {
				return err
			}
		}
		return tx.SetSetting(importedKey, "yes")
	})
}

// refuseTracked keeps a checkout from supplying a policy, or publishing stored text.
func refuseTracked(ctx context.Context, dir string) error {
	parent, name := filepath.Split(dir)
	if _, err := os.Lstat(dir); err != nil {
		return nil //nolint:nilerr // nothing is there to be tracked
	}
	if _, err := git.Find(parent); git.IsAbsent(err) {
		return nil
	}
	tracked, err := git.Run(ctx, parent, "ls-files", "-z", "--", name)
	if len(tracked) > 0 {
		return problem.Setup("Remove them with `git rm -r "+name+"`, or set state_dir to another folder.",
			"git tracks files in the state folder %s", dir)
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
