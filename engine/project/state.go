package project

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"hypervigilant/engine/legacy"
	"hypervigilant/internal/git"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
)

// importedKey marks a store that has had its one chance to import the TypeScript program's state.
const importedKey = "imported"

// errUnprepared means that a store that cannot be changed needs a change before use.
var errUnprepared = errors.New("the state is yet to be prepared")

// OpenStore opens the state for writing. It creates the state, moves it to where
// it belongs, and fits it to a project that has been moved or copied.
func (p *Project) OpenStore(ctx context.Context) (*store.Store, error) {
	if err := p.checkStateDir(ctx); err != nil {
		return nil, err
	}
	if p.StateDir == p.stateHome || p.stateHome == "" {
		return p.open(ctx, store.Open)
	}
	return p.open(ctx, func(dir string) (*store.Store, error) {
		st, err := store.OpenMoved(ctx, dir, p.stateHome, legacy.Owns)
		if err == nil {
			p.setPlaces(st.Dir(), p.stateHome)
		}
		return st, err
	})
}

// ReadStore opens the state without changing anything on disk.
func (p *Project) ReadStore(ctx context.Context) (*store.Store, error) {
	if err := p.checkStateDir(ctx); err != nil {
		return nil, err
	}
	st, err := p.open(ctx, store.OpenReadOnly)
	if errors.Is(err, errUnprepared) {
		return p.open(ctx, store.OpenScratch)
	}
	return st, err
}

// ScratchStore opens a copy of the state that is never saved.
func (p *Project) ScratchStore(ctx context.Context) (*store.Store, error) {
	if err := p.checkStateDir(ctx); err != nil {
		return nil, err
	}
	return p.open(ctx, store.OpenScratch)
}

// HasState reports whether any command has made the state yet.
func (p *Project) HasState() bool {
	p.followState()
	return store.Exists(p.StateDir)
}

func (p *Project) checkStateDir(ctx context.Context) error {
	p.followState()
	return refuseTracked(ctx, p.inRoot(p.Config.StateDir))
}

func (p *Project) followState() {
	if p.followsGit {
		p.setPlaces(p.StateDir, p.defaultStateDir()) // a repository may have come or gone since Load
	}
	if p.stateHome != "" && !store.Exists(p.StateDir) {
		p.setPlaces(p.stateHome, p.stateHome) // another process may have moved the state
	}
}

// RescueState saves an open store whose file has gone with the git directory, so that the project can carry on without git.
func (p *Project) RescueState(st *store.Store) error {
	if !p.followsGit || st.IsScratch() || store.Exists(st.Dir()) || !isPresent(p.Root) {
		return nil
	}
	if home := p.defaultStateDir(); home != st.Dir() && !store.Exists(home) {
		return store.Explain(home, st.SaveAs(home))
	}
	return nil
}

func (p *Project) setPlaces(stateDir, stateHome string) {
	if stateDir == p.StateDir && stateHome == p.stateHome {
		return
	}
	p.inputs.Lock() // a Reload may be copying p
	defer p.inputs.Unlock()
	p.StateDir, p.stateHome = stateDir, stateHome
}

func (p *Project) open(ctx context.Context, open func(dir string) (*store.Store, error)) (*store.Store, error) {
	st, err := open(p.StateDir)
	if err != nil {
		return nil, err
	}
	if err = p.adopt(ctx, st); err == nil {
		err = p.importOnce(st)
	}
	if err != nil {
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
		return errUnprepared
	}
	return st.Update(func(tx *store.Tx) error {
		if done, err := tx.Setting(importedKey); done != "" || err != nil {
			return err
		}
		// After a damaged store the old files are stale: their changes and their policy are history.
		if dir := p.inRoot(p.Config.StateDir); legacy.Exists(dir) && !store.WasSetAside(p.StateDir) && !store.WasSetAside(dir) {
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

// Conversations lists the stored ones, unless they belong to another agent or backend.
func (p *Project) Conversations(st *store.Store) ([]store.Conversation, error) {
	if bound, err := st.Agent(); err != nil || bound != p.AgentKey() {
		return nil, err
	}
	return st.Conversations()
}
