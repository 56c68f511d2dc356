package engine

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hypervigilant/engine/intake"
	"hypervigilant/gitwatch"
	"hypervigilant/internal/change"
	"hypervigilant/internal/diff"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/selection"
	"hypervigilant/internal/store"
	"hypervigilant/internal/worktree"
)

// viewer reads the text of files for a page. All of it passes the access check and the masks, as for the agent.
type viewer struct {
	*parts
	checkout *intake.Folder
}

func (e *Engine) viewing(ctx context.Context, use func(*viewer) error) error {
	return e.reading(ctx, func(st *store.Store) error {
		p := e.partsOf(st)
		defer p.close()
		checkout, err := p.openFolder(ctx, p.project.Root, "")
		if err != nil {
			return err
		}
		return use(&viewer{p, checkout})
	})
}

// Source is the file that a finding stands in.
type Source struct {
	Lines  []string // none if the file is closed, or does not hold the finding
	Closed string   // why no text of the file may be shown, be it the finding's quote or its fix
}

// Sources reads the file of each finding, in the tree where Findings has placed it.
func (e *Engine) Sources(ctx context.Context, findings []finding.Located) (sources []Source, err error) {
	err = e.viewing(ctx, func(v *viewer) error {
		paths := make([]string, len(findings))
		for i, l := range findings {
			paths[i] = l.Path
		}
		reasons, err := v.checkout.Guard.Access().Check(ctx, paths)
		if err != nil {
			return err
		}
		folderOf, err := v.folderFinder(ctx)
		if err != nil {
			return err
		}
		sources = make([]Source, len(findings))
		read := map[string][]string{} // masking is slow, and a file may have many findings
		for i, l := range findings {
			if reasons[i] != selection.Open {
				sources[i].Closed = string(reasons[i])
			} else if l.IsOpen() {
				folder := folderOf(l)
				file := filepath.Join(folder.Root, l.Path)
				if read[file] == nil {
					read[file] = linesOf(folder.Guard.Text(ctx, os.DirFS(folder.Root), l.Path))
				}
				sources[i].Lines = read[file]
			}
		}
		return nil
	})
	return sources, err
}

// folderFinder tells a finding that is open in the watched worktree from one of the checkout.
func (v *viewer) folderFinder(ctx context.Context) (func(finding.Located) *intake.Folder, error) {
	trees, err := v.findingTrees(ctx, v.store, v.checkout.Git())
	if err != nil || len(trees) == 1 {
		return func(finding.Located) *intake.Folder { return v.checkout }, err
	}
	w, err := worktree.Current(v.store)
	if err != nil {
		return nil, err
	}
	watched, errWatched := v.openFolder(ctx, w.Root, w.Branch)
	return func(l finding.Located) *intake.Folder {
		if there, err := v.findings.Get(l.ID, trees[0]); errWatched == nil && err == nil && there.IsOpen() {
			return watched
		}
		return v.checkout
	}, nil
}

// FileChange is the two sides of a change to a file.
type FileChange struct {
	Path, OldPath string
	Event         change.Event
	Before, After []string
	Withheld      string // why there are no lines
}

func (v *viewer) show(ctx context.Context, changes []change.Change) ([]FileChange, error) {
	paths := make([]string, len(changes))
	for i, c := range changes {
		paths[i] = c.Path
	}
	reasons, err := v.checkout.Guard.Access().Check(ctx, paths)
	if err != nil {
		return nil, err
	}
	shown := make([]FileChange, len(changes))
	for i, c := range changes {
		shown[i] = FileChange{Path: c.Path, OldPath: c.OldPath, Event: c.Event()}
		switch f := &shown[i]; {
		case reasons[i] != selection.Open:
			f.Withheld = string(reasons[i])
		case slices.ContainsFunc([]*change.Version{c.Old, c.New}, func(side *change.Version) bool { return side != nil && side.Binary }):
			f.Withheld = "not text"
		default:
			f.Before, f.After = v.masked(c.From(), c.Old), v.masked(c.Path, c.New)
		}
	}
	return shown, nil
}

// showCommit also names the files that are not selected, so that nothing is merged unseen.
func (v *viewer) showCommit(ctx context.Context, hash string) ([]FileChange, error) {
	d, err := v.checkout.Repo.Commit(ctx, hash, gitwatch.NewFilter(v.checkout.Guard.Access(), v.project.Config.MaxFileSizeBytes))
	if err != nil {
		return nil, err
	}
	shown, err := v.show(ctx, d.Changes)
	for _, skipped := range d.Skipped {
		shown = append(shown, FileChange{Path: skipped.Path, Withheld: skipped.Reason})
	}
	for _, path := range d.Unselected {
		shown = append(shown, FileChange{Path: path, Withheld: "not among the watched files"})
	}
	return shown, err
}

func (v *viewer) masked(path string, version *change.Version) []string {
	if version == nil {
		return nil
	}
	return linesOf(v.secrets.Mask(path, diff.Decode(version.Text)))
}

func linesOf(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(diff.WithLF(text), "\n"), "\n")
}
