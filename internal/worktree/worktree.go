// Package worktree keeps the agent's work on a branch of its own, in a linked git
// worktree beside the repository. Whoever changes it holds store.TurnLock.
package worktree

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"hypervigilant/internal/git"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
)

const setting = "worktree"

// ErrNone means that the project has no worktree.
var ErrNone = problem.New("Run this in your own checkout. With `[worktree] enabled = true`, `watch`, `scan` and the commit hook create one.", "this project has no worktree")

// Record is what the store knows of a worktree.
type Record struct {
	Source string `json:"source"` // the top of the person's checkout
	Top    string `json:"top"`
	Prefix string `json:"prefix"` // the project's folder below either
	Branch string `json:"branch"`
	// Base is the commit up to which the branch holds nothing of its own. If it is "",
	// everything that the person's checkout lacks counts.
	Base string `json:"base"`

	// What a commit that failed was to hold. The paths are sorted, and start at Top.
	Owed        []string `json:"owed,omitempty"`
	OwedMessage string   `json:"owed_message,omitempty"`
}

// Worktree is a project's linked worktree.
type Worktree struct {
	Record
	Root  string // the project's folder inside it
	store *store.Store
	moved *Record // where the two checkouts are now, if not where they were recorded
}

// Adopt records a worktree that exists already.
func Adopt(tx *store.Tx, r Record) error {
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return tx.SetSetting(setting, string(text))
}

// Current returns the project's worktree, which may have been deleted by hand, or ErrNone.
func Current(st *store.Store) (*Worktree, error) {
	w := &Worktree{store: st}
	if err := w.load(); err != nil {
		return nil, err
	}
	return w, nil
}

// load picks up what another process, such as `worktree merge`, has recorded.
func (w *Worktree) load() error {
	text, err := w.store.Setting(setting)
	if err != nil {
		return err
	}
	if text == "" {
		return ErrNone
	}
	w.Record = Record{}
	if err := json.Unmarshal([]byte(text), &w.Record); err != nil {
		return fmt.Errorf("the record of the worktree: %w", err)
	}
	if w.moved != nil {
		w.Source, w.Top = w.moved.Source, w.moved.Top
	}
	w.Root = filepath.Join(w.Top, w.Prefix)
	return nil
}

func (w *Worktree) save() error {
	return w.store.Update(func(tx *store.Tx) error { return Adopt(tx, w.Record) })
}

func (w *Worktree) ref() string { return "refs/heads/" + w.Branch }

// BelongsTo fails if the state folder was copied here from another checkout, which is the one
// that a merge would change. A checkout that has moved keeps its worktree, once git has found that again.
func (w *Worktree) BelongsTo(source *git.Repo) error {
	if sameFile(w.Source, source.Top) {
		return nil
	}
	cure := "Finish its work there, or run `hypervigilant worktree cleanup --discard` here to forget it."
	if _, err := os.Stat(w.Source); errors.Is(err, os.ErrNotExist) {
		top := w.Top
		if beside, err := filepath.Rel(w.Source, w.Top); err == nil && w.isMissing() {
			top = filepath.Join(source.Top, beside) // the folder that holds both has moved
		}
		if repo, err := git.Find(top); err == nil && sameFile(repo.CommonDir, source.CommonDir) {
			w.moved = &Record{Source: source.Top, Top: repo.Top}
			return w.load()
		}
		cure = fmt.Sprintf("If you have moved the checkout, run `git worktree repair %q`. `hypervigilant worktree cleanup --discard` forgets the worktree.", top)
	}
	return problem.New(cure, "the worktree %s was made for the checkout at %s", w.Top, w.Source)
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func (w *Worktree) isMissing() bool {
	_, err := os.Stat(filepath.Join(w.Top, ".git"))
	return errors.Is(err, os.ErrNotExist)
}

// open finds the worktree's checkout.
func (w *Worktree) open() (*git.Repo, error) {
	if err := w.load(); err != nil {
		return nil, err
	}
	if w.isMissing() {
		return nil, problem.New("Run `hypervigilant worktree merge` if its branch holds work that you want, then `hypervigilant worktree cleanup`.",
			"the worktree %s has been deleted", w.Top)
	}
	return git.Find(w.Top)
}

// ready is open for a change to the branch.
func (w *Worktree) ready(ctx context.Context) (*git.Repo, error) {
	repo, err := w.open()
	if err != nil {
		return nil, err
	}
	branch, err := onBranch(ctx, repo)
	if err == nil && branch != w.Branch {
		err = problem.New("Switch it back with `git switch "+w.Branch+"`.", "the worktree %s is on branch %s", w.Top, branch)
	}
	return repo, err
}
