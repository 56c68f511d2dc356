package engine

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"hypervigilant/engine/project"
	"hypervigilant/internal/diff"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/store"
	"hypervigilant/internal/worktree"
)

// Editor is a project as a text editor sees it. It never writes to a file of the project. It is safe for concurrent use.
type Editor struct {
	*Engine
	open   atomic.Pointer[[]string]
	opened chan struct{} // open has changed

	mu       sync.Mutex
	listed   map[File][]finding.Located // by the last List
	listedIn map[File][]string          // the lines that the files of traces had then
	worktree string                     // the root of the worktree, as of the last List
	branch   string                     // likewise
	traces   map[File]trace
	applied  map[string]string // the fixes that the person has put into a buffer, by id
}

// File is a file of the checkout or of the worktree.
type File struct {
	Root string
	Path string // from Root, with slashes
}

// Name is the file's absolute path.
func (f File) Name() string { return filepath.Join(f.Root, filepath.FromSlash(f.Path)) }

// NewEditor opens nothing yet.
func NewEditor(p *project.Project, opts Options) *Editor {
	ed := &Editor{Engine: New(p, opts), opened: make(chan struct{}, 1), traces: map[File]trace{}, applied: map[string]string{}}
	ed.open.Store(new([]string))
	return ed
}

// List finds the open findings in the files as they are saved. The caller must not change the result.
func (ed *Editor) List(ctx context.Context) (map[File][]finding.Located, error) {
	var other string
	listed, listedIn, branch := map[File][]finding.Located{}, ed.readTraced(), ed.branchNow(ctx)
	if ed.Project().HasState() {
		err := ed.reading(ctx, func(st *store.Store) (err error) {
			other, err = ed.listInto(ctx, st, listed)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	ed.mu.Lock()
	defer ed.mu.Unlock()
	ed.listed, ed.listedIn, ed.worktree, ed.branch = listed, listedIn, other, branch
	maps.DeleteFunc(ed.traces, func(file File, _ trace) bool { return listed[file] == nil })
	return listed, nil
}

// readTraced reads the files that have been in a buffer. It comes before the listing, so that a save in between shows as a change.
func (ed *Editor) readTraced() map[File][]string {
	ed.mu.Lock()
	files := slices.Collect(maps.Keys(ed.traces))
	ed.mu.Unlock()
	lines := map[File][]string{}
	for _, file := range files {
		lines[file] = linesOf(diff.Decode(file.read()))
	}
	return lines
}

// listInto lists each tree by itself, since an editor may have either open. It returns the worktree's root, or "".
func (ed *Editor) listInto(ctx context.Context, st *store.Store, listed map[File][]finding.Located) (other string, err error) {
	repo, err := ed.repository()
	if err != nil {
		return "", err
	}
	trees, err := ed.findingTrees(ctx, st, repo)
	if err != nil {
		return "", err
	}
	roots := []string{ed.Project().Root}
	if len(trees) > 1 {
		w, err := worktree.Current(st)
		if err != nil {
			return "", err
		}
		other, roots = w.Root, []string{w.Root, roots[0]}
	}
	for i, tree := range trees {
		open, err := ed.tracker(st).Open(tree)
		if err != nil {
			return "", err
		}
		for _, l := range open {
			file := File{roots[i], l.Path}
			listed[file] = append(listed[file], l)
		}
	}
	return other, nil
}

// FileAt says which file an absolute path is, by whatever links it leads there. It fails for one outside the project.
func (ed *Editor) FileAt(name string) (File, error) {
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target
	}
	ed.mu.Lock()
	other := ed.worktree
	ed.mu.Unlock()
	if path, ok := project.Within(other, name); ok {
		return File{other, path}, nil
	}
	p := ed.Project()
	path, err := p.Path(name)
	return File{p.Root, path}, err
}

// read is nil for a file that cannot be read.
func (f File) read() []byte {
	if info, err := os.Stat(f.Name()); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	text, _ := os.ReadFile(f.Name())
	return text
}
