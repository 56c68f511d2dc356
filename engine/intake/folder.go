package intake

import (
	"context"
	"fmt"

	"hypervigilant/gitwatch"
	"hypervigilant/guard"
	"hypervigilant/internal/selection"
)

// Folder is a place where the project's files lie: the person's checkout, or the worktree.
type Folder struct {
	Root      string
	Branch    string         // the worktree's, which keeps its snapshot apart; "" for the checkout
	Network   bool           // it is on a network drive
	Repo      *gitwatch.Repo // nil outside a repository
	Selection *selection.Selection
	Guard     *guard.Guard
}

// Hold says why nothing may be delivered or written right now, or is "".
func (f *Folder) Hold() string {
	if f.Repo == nil {
		return ""
	}
	if operation := f.Repo.Operation(); operation != "" {
		return fmt.Sprintf("a git %s is under way", operation)
	}
	return ""
}

// filter chooses the files that are read out of a folder's repository.
func (o Options) filter(f *Folder) gitwatch.Filter {
	return gitwatch.NewFilter(f.Guard.Access(), o.Config.MaxFileSizeBytes)
}

func (f *Folder) gitIsWriting() bool { return f.Repo != nil && f.Repo.Writing() }

// cursorKey holds how far git's moves in this folder have been accounted for.
func (f *Folder) cursorKey() string { return "git_cursor " + f.Branch }

func (f *Folder) headCursor(ctx context.Context) (string, error) {
	if f.Repo == nil {
		return "", nil
	}
	return f.Repo.Cursor(ctx)
}
