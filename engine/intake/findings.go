package intake

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"hypervigilant/gitwatch"
	"hypervigilant/internal/change"
	"hypervigilant/internal/diff"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/git"
)

// FolderTree is a folder as findings are looked for in it. The repository is nil outside git.
func FolderTree(ctx context.Context, root string, repo *git.Repo) (finding.Tree, error) {
	tree := finding.Tree{Files: folderFiles(root)}
	if repo == nil {
		return tree, nil
	}
	branch, err := repo.Branch(ctx)
	tree.Branch = cmp.Or(branch, finding.Detached)
	return tree, err
}

// folderFiles is os.DirFS, except that it does not wait at a pipe that has taken a file's place.
type folderFiles string

func (root folderFiles) Open(name string) (fs.File, error) {
	local, err := filepath.Localize(name)
	if err != nil {
		return nil, err
	}
	return os.OpenFile(filepath.Join(string(root), local), os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// Tree is the folder as findings are looked for in it.
func (f *Folder) Tree(ctx context.Context) (finding.Tree, error) {
	return FolderTree(ctx, f.Root, f.Git())
}

// Git is nil outside a repository.
func (f *Folder) Git() *git.Repo {
	if f.Repo == nil {
		return nil
	}
	return f.Repo.Repo
}

// follow moves the findings through a batch in the order in which things happened: the edits
// that git took away, what git did, and the edits since.
func (s *Saves) follow(ctx context.Context, b batch) error {
	if some, err := s.Store.HasFindings(); err != nil || !some {
		return err
	}
	own, err := s.folder.Tree(ctx)
	if err != nil {
		return err
	}
	var steps []finding.Tree
	for _, changes := range b.Replaced {
		steps = append(steps, finding.Tree{Branch: finding.Detached, Changes: changes}) // their branch is not known
	}
	byGit := own
	byGit.Changes, own.Changes = b.byGit(), b.Own
	byGit.Descends = func(c change.Change) bool { return s.folder.historyHad(ctx, c.From(), c.Old) }
	for _, step := range append(steps, byGit, own) {
		if err := s.Findings.Follow(step); err != nil {
			return err
		}
	}
	return nil
}

// ownBatch is a batch in which git had no part.
func ownBatch(changes []change.Change) batch {
	return batch{changes, gitwatch.Attribution{Own: changes}}
}

// byGit is the part of the batch that lies before the person's own edits.
func (b batch) byGit() (changes []change.Change) {
	all, own := change.Halves(b.all), change.Halves(b.Own)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		c := all[path]
		if edit, edited := own[path]; edited {
			c.New = edit.Old
		}
		if !change.Same(c.Old, c.New) {
			changes = append(changes, c)
		}
	}
	return diff.FindRenames(changes)
}

// historyHad reports whether a commit of the last year that leads to HEAD has replaced that version of a file.
func (f *Folder) historyHad(ctx context.Context, path string, version *change.Version) bool {
	hasher := git.Command(ctx, f.Root, "hash-object", "--stdin", "--path", path)
	hasher.Stdin = bytes.NewReader(version.Text)
	blob, err := git.Output(hasher)
	if err != nil {
		return false
	}
	commit, _ := git.Line(ctx, f.Root, "log", "-1", "--format=%H", "--no-show-signature", "--since=1.year", "--full-history",
		"--find-object="+string(bytes.TrimSpace(blob)), "HEAD", "--", path)
	return commit != ""
}

// follow moves the findings through a commit, whether or not the agent is sent its patch.
func (c *Commits) follow(ctx context.Context, entry gitwatch.Queued, sent []change.Change) error {
	if some, err := c.Store.HasFindings(); err != nil || !some {
		return err
	}
	tree, err := c.commitTree(ctx, entry, sent)
	if errors.Is(err, gitwatch.ErrMissing) {
		return nil
	} else if err != nil {
		return err
	}
	checkout, err := c.Checkout.Tree(ctx)
	return errors.Join(err, c.Findings.Follow(tree), c.Findings.CloseMerged(checkout))
}

func (c *Commits) commitTree(ctx context.Context, entry gitwatch.Queued, sent []change.Change) (tree finding.Tree, err error) {
	repo := c.Checkout.Repo
	tree = finding.Tree{Branch: cmp.Or(entry.Branch, finding.Detached), Commit: entry.Commit, Changes: sent,
		Precedes: git.Precedes(ctx, c.Checkout.Root, entry.Commit)}
	info, err := repo.Info(ctx, entry.Commit)
	if err != nil {
		return tree, err
	}
	if len(sent) == 0 || len(info.Parents) > 1 {
		spec := entry.Commit
		if entry.Base != "" {
			spec = entry.Base + ".." + entry.Commit
		}
		d, err := repo.Range(ctx, spec, c.filter(c.Checkout))
		if err != nil {
			return tree, err
		}
		tree.Changes = d.Changes
	}
	tree.Files, err = repo.Tree(ctx, entry.Commit)
	return tree, err
}
