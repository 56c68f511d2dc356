package gitwatch

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"hypervigilant/internal/change"
	"hypervigilant/internal/diff"
	"hypervigilant/internal/git"
)

// Diff is what a commit, a range or the index changes in the project.
type Diff struct {
	Info                       // the commit, or the end of the range; zero for the index
	Base       string          // the commit that it is compared with; "" for a root commit
	Changes    []change.Change // the selected files, by path
	Skipped    []change.Skip   // those that the globs ask for, and that are left out all the same
	Unselected []string        // those that the globs do not ask for
	Total      int             // changed files in the project, selected or not

	// Truncated says that files were skipped because the text passed change.MaxBatchText.
	Truncated bool
}

// Commit compares a commit with its first parent.
func (r *Repo) Commit(ctx context.Context, rev string, filter Filter) (*Diff, error) {
	parent, commit, err := r.withParent(ctx, rev)
	if err != nil {
		return nil, err
	}
	return r.Between(ctx, parent, commit, filter)
}

// Range takes a commit, A..B or A...B, and compares as `git diff` does.
func (r *Repo) Range(ctx context.Context, spec string, filter Filter) (*Diff, error) {
	from, to, err := r.Ends(ctx, spec)
	if err != nil {
		return nil, err
	}
	return r.Between(ctx, from, to, filter)
}

// Between compares two commits. A zero from stands before a root commit.
func (r *Repo) Between(ctx context.Context, from, to Info, filter Filter) (*Diff, error) {
	edits, err := r.edits(ctx, from, to)
	if err != nil {
		return nil, err
	}
	if len(edits) > 1 && from.Hash != "" && r.IsPartial() {
		// Counting lines makes git fetch the missing blobs in one request, not one each.
		// If that fails, reading them says why.
		_, _ = git.Run(ctx, r.Root(), "diff-tree", "-r", "--shortstat", from.Hash, to.Hash, "--", ".")
	}
	d := &Diff{Info: to, Base: from.Hash}
	return d, r.load(ctx, d, edits, filter)
}

// resolution is what a merge changes beyond taking one side: the files that
// differ from every parent, compared with the first.
func (r *Repo) resolution(ctx context.Context, merge Info, filter Filter) (*Diff, error) {
	edits, err := r.ownEdits(ctx, merge)
	if err != nil {
		return nil, err
	}
	d := &Diff{Info: merge}
	return d, r.load(ctx, d, edits, filter)
}

// ownEdits lists the files in which a commit differs from all of its parents.
func (r *Repo) ownEdits(ctx context.Context, c Info) (own []edit, err error) {
	if len(c.Parents) == 0 {
		return r.edits(ctx, Info{}, c)
	}
	for i, hash := range c.Parents {
		parent, err := r.parent(ctx, c, hash)
		if err != nil {
			return nil, err
		}
		edits, err := r.edits(ctx, parent, c)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			own = edits
			continue
		}
		differs := map[string]bool{}
		for _, e := range edits {
			differs[e.path] = true
		}
		own = slices.DeleteFunc(own, func(e edit) bool { return !differs[e.path] })
	}
	return own, nil
}

// paths names the selected files that differ between two commits, without reading them.
func (r *Repo) paths(ctx context.Context, from, to Info, filter Filter) (paths []string, err error) {
	edits, err := r.edits(ctx, from, to)
	for _, e := range edits {
		if ok, _ := filter.Selects(e.path); ok {
			paths = append(paths, e.path)
		}
	}
	return paths, err
}

// PatchID identifies the patch wherever it is applied: like `git patch-id`, it
// ignores line numbers. Unlike it, it heeds white space.
func (d *Diff) PatchID() string {
	h := xxh3.New()
	for _, c := range d.Changes {
		fmt.Fprintf(h, "%q %q\n", c.From(), c.Path)
		patch := diff.Patch(c, nil)
		if patch.Added+patch.Removed == 0 && c.New != nil {
			fmt.Fprintln(h, c.New.Hash)
		}
		for line := range strings.Lines(patch.Text) {
			if !strings.HasPrefix(line, "@@ ") && !strings.HasPrefix(line, "index ") {
				_, _ = h.WriteString(line)
			}
		}
	}
	return fmt.Sprintf("%x", h.Sum128().Bytes())
}
