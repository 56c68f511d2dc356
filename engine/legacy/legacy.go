// Package legacy imports the state that the TypeScript program left. It only reads that program's files.
package legacy

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"hypervigilant/guard"
	"hypervigilant/internal/config"
	"hypervigilant/internal/route"
	"hypervigilant/internal/selection"
	"hypervigilant/internal/store"
	"hypervigilant/internal/worktree"
)

// Source is a project that the TypeScript program may have watched.
type Source struct {
	Dir       string // its state folder
	Root      string
	Config    *config.Config
	Selection *selection.Selection
}

// topFiles are that program's files at the top of its state folder.
var topFiles = []string{stateFile, permissionsFile, worktreeFile}

// Owns reports whether a file in the state folder is that program's, and so stays where it is.
func Owns(name string) bool { return slices.Contains(topFiles, name) }

// Exists reports whether dir holds anything to import.
func Exists(dir string) bool {
	return slices.ContainsFunc(topFiles, func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	})
}

// Import copies the policy, the worktree, the conversations and the snapshots.
func (s Source) Import(tx *store.Tx) error {
	var override permissions
	if found, err := read(s.Dir, permissionsFile, &override); err != nil {
		return err
	} else if found {
		if err := guard.SetPolicyIn(tx, override.Policy); err != nil {
			return err
		}
	}
	if err := s.importState(tx, stateFile, "", s.Root, true); err != nil {
		return err
	}
	var w linkedWorktree
	if found, err := read(s.Dir, worktreeFile, &w); !found {
		return err
	}
	record := worktree.Record{Source: w.Source, Top: w.Top, Branch: w.Branch, Watched: true}
	if subpath := filepath.ToSlash(filepath.Clean(w.Subpath)); subpath != "." {
		record.Prefix = subpath + "/"
	}
	if err := worktree.Adopt(tx, record); err != nil {
		return err
	}
	// The worktree had conversations of its own, which win while it is in use.
	return s.importState(tx, worktreeState, w.Branch, filepath.Join(w.Top, w.Subpath), s.Config.Worktree.Enabled)
}

func (s Source) importState(tx *store.Tx, name, scope, root string, withConversations bool) error {
	var old state
	if found, err := read(s.Dir, name, &old); !found {
		return err
	}
	if withConversations {
		if err := importConversations(tx, &old); err != nil {
			return err
		}
	}
	return s.importSnapshots(tx, &old, scope, root)
}

func importConversations(tx *store.Tx, old *state) error {
	errs := []error{tx.BindAgent(store.AgentKey(old.connection(), old.AgentID))}
	keep := func(name, id string) {
		if id != "" {
			errs = append(errs, tx.SetConversation(name, id))
		}
	}
	keep(route.Project, old.Project.ID)
	for path, id := range old.Files {
		keep(route.File(path), id)
	}
	for name, id := range old.Named {
		keep(route.Named(name), id)
	}
	return errors.Join(errs...)
}
