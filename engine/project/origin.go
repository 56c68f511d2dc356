package project

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"hypervigilant/guard"
	"hypervigilant/internal/config"
	"hypervigilant/internal/store"
	"hypervigilant/internal/worktree"
)

// The origin is a file beside the store, because Load needs it before any store is open.
const (
	originFile = "origin"
	originLock = "origin.lock"
)

// origin says where a state was last used. It travels with the state, so it shows a move or a copy.
type origin struct {
	ID   string `json:"id"` // a move keeps it, and a copy gets a new one
	Root string `json:"root"`
	Dir  string `json:"dir"`
}

// readOrigin returns nothing for a new state, and for one of the first release.
func readOrigin(dir string) (o origin) {
	if found, _ := readJSON(filepath.Join(dir, originFile), &o); !found || strings.ContainsAny(o.ID, `/\`) {
		return origin{}
	}
	return o
}

// isKnown reports that this user has used the state at its origin.
func (o origin) isKnown() bool {
	_, err := os.Stat(usageFile(o.Root, o.ID))
	return err == nil
}

// adopt fits a state to this root. Each step can be repeated, and the origin is written last, so a kill does no harm.
func (p *Project) adopt(ctx context.Context, st *store.Store) error {
	isSaved := !st.IsReadOnly() && !st.IsScratch()
	switch o := readOrigin(p.StateDir); {
	case o.Root == p.Root && !isSaved:
		return nil
	case o.Root == p.Root && o.Dir == p.StateDir:
		p.recordUsage(o.ID)
		return nil
	case st.IsReadOnly():
		return errUnprepared
	case o.Root != p.Root && p.isSameFolder(o.Root) && store.IsDelivering(p.StateDir):
		return nil // the running process knows the folder by its other name, which works as well
	}
	unlock, err := st.Lock(ctx, originLock)
	if err != nil {
		return err
	}
	defer unlock()
	before := readOrigin(p.StateDir) // another process may have been first
	isCopy, err := p.refit(ctx, st, before)
	if err != nil || !isSaved {
		return store.Explain(p.StateDir, err)
	}
	return p.recordOrigin(before, isCopy)
}

// refit points the store away from the folder that it was made for.
func (p *Project) refit(ctx context.Context, st *store.Store, o origin) (isCopy bool, err error) {
	if o.ID == "" {
		if o.Root, err = rootInStore(st); err != nil || o.Root == "" {
			return false, err
		}
	}
	if o.Root == p.Root {
		return false, nil
	}
	isCopy = p.isCopyOf(o)
	// The first release kept no record of who used a state, so one from elsewhere may be a stranger's.
	if policy, _, _ := guard.CurrentPolicy(st, config.Default()); policy == guard.Yolo && o.ID == "" && !p.isSameFolder(o.Root) {
		if err := guard.SetPolicy(st, ""); err != nil {
			return false, err
		}
	}
	err = st.UpdateDurably(func(tx *store.Tx) error {
		if err := tx.MoveWrites(o.Root, p.Root); err != nil || !isCopy {
			return err
		}
		// The conversations, the worktrees and the writes in those stay with the original.
		return errors.Join(tx.BindAgent(""), guard.SetPolicyIn(tx, ""), worktree.ForgetAll(tx), tx.DropWritesOutside(p.Root))
	})
	if err == nil && !isCopy && !st.IsScratch() {
		_ = worktree.Follow(ctx, st, p.Root) // whatever needs the worktree reports its trouble, with the cure
	}
	return isCopy, err
}

func (p *Project) isCopyOf(o origin) bool {
	if o.ID == "" {
		return isPresent(o.Root) && !p.isSameFolder(o.Root)
	}
	originalIsThere := store.Exists(o.Dir) && readOrigin(o.Dir).ID == o.ID && !sameFile(o.Dir, p.StateDir)
	return originalIsThere || !o.isKnown()
}

// rootInStore is the root that a state without an origin names, or "".
func rootInStore(st *store.Store) (string, error) {
	if root, err := worktree.MadeFor(st); root != "" || err != nil {
		return root, err
	}
	roots, err := st.JournalRoots()
	for _, root := range roots {
		if !strings.Contains(root, ".hypervigilant-worktrees") {
			return root, err
		}
	}
	return "", err
}

func (p *Project) recordOrigin(before origin, isCopy bool) error {
	now := origin{ID: before.ID, Root: p.Root, Dir: p.StateDir}
	if isCopy || now.ID == "" {
		now.ID = rand.Text()
	}
	isElsewhere := before.Root != p.Root && before.isKnown()
	if isElsewhere {
		if err := p.inheritSettings(before.Root); err != nil {
			return err
		}
	}
	p.recordUsage(now.ID)
	if err := writeJSON(filepath.Join(p.StateDir, originFile), now); err != nil {
		return store.Explain(p.StateDir, err)
	}
	if isElsewhere && !isCopy {
		_ = os.Remove(usageFile(before.Root, before.ID)) // from now on, any other state from there is a copy
	}
	return nil
}
