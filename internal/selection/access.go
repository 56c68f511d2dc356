package selection

import (
	"context"
	"slices"
	"sync"

	"hypervigilant/internal/change"
	"hypervigilant/internal/store"
)

// Access applies every rule. It is safe for concurrent use, and reads the rules anew for each question.
type Access struct {
	*Selection
	store *store.Store

	historyMu sync.Mutex // one reading of git's history at a time; guards headStamp
	headStamp string     // of HEAD's reflog when its history was last read
}

// Access joins the selection with the store that knows the renamed secrets.
func (s *Selection) Access(st *store.Store) *Access { return &Access{Selection: s, store: st} }

// Check says why each path is closed. A folder's path ends in a slash. With an error, all are Unknown.
func (a *Access) Check(ctx context.Context, paths []string) ([]Reason, error) {
	return a.Checker(ctx, nil).All(paths)
}

// CheckCommitted is Check for the files of a commit or the index. They are tracked, so no ignore rule holds for them.
func (a *Access) CheckCommitted(ctx context.Context, paths []string) ([]Reason, error) {
	c := a.Checker(ctx, nil)
	c.ignores = false
	return c.All(paths)
}

// Screen returns the changes that may be sent now. Rules change while a job waits, so it is called before each turn.
// It also catches up with git's history, for the sake of the turn's tools.
func (a *Access) Screen(ctx context.Context, changes []change.Change, committed bool) ([]change.Change, error) {
	if err := a.ReadHistory(ctx, "HEAD"); err != nil {
		return nil, err
	}
	check := a.Check
	if committed {
		check = a.CheckCommitted
	}
	// The rules of a folder that is no longer selected may be unreadable, and need no reading.
	changes = slices.DeleteFunc(slices.Clone(changes), func(c change.Change) bool {
		selected, _ := a.Selects(c.Path)
		return !selected
	})
	var paths []string
	for _, c := range changes {
		paths = append(paths, c.Path, c.From())
	}
	reasons, err := check(ctx, paths)
	if err != nil {
		return nil, err
	}
	sendable := func(i int) bool {
		selected, _ := a.Selects(paths[i])
		return selected && reasons[i] == Open
	}
	var kept []change.Change
	for i, c := range changes {
		switch to, from := 2*i, 2*i+1; {
		case !sendable(to) || reasons[from].IsSecret():
		case !sendable(from): // the old text belongs to a closed file
			kept = append(kept, change.Change{Path: c.Path, New: c.New})
		default:
			kept = append(kept, c)
		}
	}
	return kept, nil
}

// RememberSecrets closes files that used to have a secret's name, for every process and for good.
func (a *Access) RememberSecrets(paths ...string) error {
	paths = slices.DeleteFunc(slices.Clone(paths), a.IsSecret)
	if len(paths) == 0 || a.store.IsReadOnly() {
		return nil
	}
	return a.store.Update(func(tx *store.Tx) error { return tx.AddRenamedSecrets(paths) })
}
