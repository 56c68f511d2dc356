package review

import (
	"context"
	"fmt"
	"slices"

	"hypervigilant/gitwatch"
	"hypervigilant/internal/display"
	"hypervigilant/internal/selection"
)

// UncommittedNote says how many selected files a bare review leaves out, or is "". It has git look at every file.
func UncommittedNote(ctx context.Context, repo *gitwatch.Repo, watched *selection.Selection, opts Options) string {
	if opts.Range != "" || opts.Staged || opts.Dirty {
		return ""
	}
	paths, _ := repo.Uncommitted(ctx) // the review itself does not depend on the working tree
	paths = slices.DeleteFunc(paths, func(path string) bool {
		selected, _ := watched.Selects(path)
		return !selected
	})
	if len(paths) == 0 {
		return ""
	}
	return fmt.Sprintf("Uncommitted changes to %s were left out; `review --dirty` takes them.", display.Count(len(paths), "file"))
}
