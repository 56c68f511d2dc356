// Package project turns a folder and its configuration into the parts that commands work with.
//
// Three places make up a project:
//
//   - The root holds the configuration. Anyone who can push a branch can change it.
//   - The user's own folder holds personal settings and what the user has trusted, by root (user.go).
//   - The state folder holds the store, and remembers the root that it was made for (statedir.go, origin.go).
//
// Load takes the configuration as it is. Reload and AsTrusted take only the changes that need no trust.
package project

import (
	"os"

	"hypervigilant/internal/backend"
	"hypervigilant/internal/config"
	"hypervigilant/internal/drive"
	"hypervigilant/internal/secret"
	"hypervigilant/internal/selection"
	"hypervigilant/internal/store"
)

// Project is a watched folder under one version of its configuration.
type Project struct {
	Root     string // absolute, with links resolved
	Config   *config.Config
	StateDir string // absolute; OpenStore changes it when it moves the state
	Network  bool   // Root is on a network drive
	Withheld string // if the file selects more than Config does, what to tell the person

	here       string      // where the paths that the person types start
	configFile string      // absolute; "" for the root's own
	stateHome  string      // where the state belongs
	followsGit bool        // that depends on whether the root is in a checkout
	formerRoot string      // where this user had the project before a move or copy that is yet to be recorded
	trusted    *acceptance // nil if nothing is
	credential string      // as it was when the configuration was read
	inputs     *inputs
}

// Load reads the project at path, which Locate resolves. With no configFile it takes the one in the root.
func Load(path, configFile string) (*Project, error) {
	root, err := Locate(path, configFile)
	if err != nil {
		return nil, err
	}
	file, err := config.Read(root, configFile)
	if err != nil {
		return nil, err
	}
	p, err := At(root, file)
	if err != nil {
		return nil, err
	}
	if path == "" {
		p.here, _ = Root(".") // Locate has just done the same
	}
	return p, p.configure(file)
}

// At finds the folders of the project at root. It has no Config yet, so it also serves to repair one.
func At(root string, file *config.File) (*Project, error) {
	p := &Project{Root: root, Network: drive.IsNetwork(root), here: root, inputs: new(inputs)}
	if name, own := file.Name(), config.Find(root); !sameFile(name, own) {
		p.configFile = name
	}
	return p, p.findState(file)
}

// configure takes the file as it is, under the personal settings.
func (p *Project) configure(file *config.File) error {
	personal, err := p.Personal()
	if err != nil {
		return err
	}
	if p.Config, err = file.Config(personal); err != nil {
		return err
	}
	p.credential, _ = p.Config.Credential(p.Root) // Backend reports a missing one
	p.trusted, err = readAcceptance(p.userFile(trustFile))
	return err
}

// OtherConfig is the absolute path of the configuration, or "" if that is the root's own.
func (p *Project) OtherConfig() string { return p.configFile }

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
	return backend.New(backend.Options{Connection: p.Config.Connection, Credential: credential, Borrow: true})
}

// AgentKey identifies the configured agent and backend in the store.
func (p *Project) AgentKey() string {
	return store.AgentKey(backend.Key(p.Config.Connection), p.Config.AgentID)
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
