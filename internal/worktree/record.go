package worktree

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"hypervigilant/internal/store"
)

// setting holds the records as a JSON list, oldest first.
const setting = "worktrees"

// Record is what the store knows of a worktree.
type Record struct {
	Source string `json:"source"` // the top of the person's checkout
	Top    string `json:"top"`
	Prefix string `json:"prefix"` // the project's folder below either
	Branch string `json:"branch"` // the agent's; it identifies the record
	// For is the person's branch that the work is for: "HEAD" for a detached one, and "" if it was never recorded.
	For     string `json:"for,omitempty"`
	Watched bool   `json:"watched,omitempty"` // `watch` and `scan` work in this one
	// Base is the commit up to which the branch holds nothing of its own. If it is "",
	// everything that the person's checkout lacks counts.
	Base string `json:"base"`

	// What a commit that failed was to hold. The paths are sorted, and start at Top.
	Owed        []string `json:"owed,omitempty"`
	OwedMessage string   `json:"owed_message,omitempty"`
	// LastWrite is the last entry of the journal that CommitLeftovers has dealt with.
	LastWrite int64 `json:"last_write,omitempty"`
}

func (r Record) root() string { return filepath.Join(r.Top, r.Prefix) }

// settings is a store or a transaction.
type settings interface {
	Setting(key string) (string, error)
}

func readRecords(from settings) (records []Record, err error) {
	text, err := from.Setting(setting)
	if err != nil || text == "" {
		return nil, err
	}
	if err := json.Unmarshal([]byte(text), &records); err != nil {
		return nil, fmt.Errorf("the record of the worktrees: %w", err)
	}
	return records, nil
}

func writeRecords(tx *store.Tx, records []Record) error {
	if len(records) == 0 {
		return tx.SetSetting(setting, "")
	}
	text, err := json.Marshal(records)
	if err != nil {
		return err
	}
	return tx.SetSetting(setting, string(text))
}

func indexOf(records []Record, branch string) int {
	return slices.IndexFunc(records, func(r Record) bool { return r.Branch == branch })
}

// Adopt records a worktree that exists already, in place of any earlier record of it.
func Adopt(tx *store.Tx, r Record) error {
	records, err := readRecords(tx)
	if err != nil {
		return err
	}
	if i := indexOf(records, r.Branch); i >= 0 {
		records[i] = r
	} else {
		records = append(records, r)
	}
	return writeRecords(tx, records)
}

// all returns the project's worktrees, some of which may have been deleted by hand.
func all(st *store.Store) ([]*Worktree, error) {
	records, err := readRecords(st)
	worktrees := make([]*Worktree, len(records))
	for i, r := range records {
		worktrees[i] = &Worktree{Record: r, Root: r.root(), store: st}
	}
	return worktrees, err
}

// load picks up what another process, such as `worktree merge`, has recorded.
func (w *Worktree) load() error {
	records, err := readRecords(w.store)
	if err != nil {
		return err
	}
	i := indexOf(records, w.Branch)
	if i < 0 {
		return ErrNone
	}
	if w.Record = records[i]; w.moved != nil {
		w.Source, w.Top = w.moved.Source, w.moved.Top
	}
	w.Root = w.root()
	return nil
}

// save is durable, because the record says which commits are the agent's unmerged work.
func (w *Worktree) save() error {
	return w.store.UpdateDurably(func(tx *store.Tx) error { return Adopt(tx, w.Record) })
}

// Forget drops the worktree's record and snapshots, and leaves git alone.
func (w *Worktree) Forget() error {
	return w.store.UpdateDurably(func(tx *store.Tx) error {
		return forget(tx, func(r Record) bool { return r.Branch == w.Branch })
	})
}

// ForgetAll is Forget for every worktree. It is for the copy of a project, which must not touch the original's.
func ForgetAll(tx *store.Tx) error { return forget(tx, func(Record) bool { return true }) }

func forget(tx *store.Tx, matches func(Record) bool) error {
	records, err := readRecords(tx)
	if err != nil {
		return err
	}
	for _, r := range records {
		if !matches(r) {
			continue
		}
		if err := errors.Join(tx.DropSnapshots(r.Branch), tx.DropTemporaryFiles(r.root())); err != nil {
			return err
		}
	}
	return writeRecords(tx, slices.DeleteFunc(records, matches))
}
