// Package project turns a folder and its configuration into the parts that commands work with.
package project

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"hypervigilant/internal/backend"
	"hypervigilant/internal/config"
	"hypervigilant/internal/drive"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/secret"
	"hypervigilant/internal/selection"
	"hypervigilant/internal/store"
)

// Project is a watched folder.
type Project struct {
	Root     string // absolute, with links resolved
	Config   *config.Config
	StateDir string // absolute
	Network  bool   // Root is on a network drive
}

// Load reads the project at path. With no configFile it takes the one in the folder.
func Load(path, configFile string) (*Project, error) {
	root, err := Root(path)
	if err != nil {
		return nil, err
	}
	cfg, err := config.Load(root, configFile)
	if err != nil {
		return nil, err
	}
	p := &Project{Root: root, Config: cfg, Network: drive.IsNetwork(root)}
	p.StateDir, err = p.findStateDir()
	return p, err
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

// Secrets returns the project's secret filter. It knows the credential when there is one to find.
func (p *Project) Secrets() *secret.Filter {
	credential, _ := p.Config.Credential(p.Root) // Backend reports a missing one
	return secret.New(p.Config.Secrets.Allow, credential)
}

// Selection says which files count under root: the project's own, or its folder in the worktree.
func (p *Project) Selection(root string) *selection.Selection {
	return selection.New(root, p.Config, p.StateDir, p.Secrets())
}

// Backend finds the credential and the runtime. It contacts nobody.
func (p *Project) Backend() (*backend.Backend, error) {
	credential, err := p.Config.Credential(p.Root)
	if err != nil {
		return nil, err
	}
	return backend.New(backend.Options{Connection: p.Config.Connection, Credential: credential})
}

// AgentKey identifies the configured agent and backend in the store.
func (p *Project) AgentKey() string {
	return store.AgentKey(backend.Key(p.Config.Connection), p.Config.AgentID)
}
