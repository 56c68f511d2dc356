package gitwatch

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// node is what a path holds in a tree. The zero node is nothing.
type node struct {
	mode filemode.FileMode
	id   string
}

func (n node) isDir() bool { return n.mode == filemode.Dir }

func (n node) unlessDir() node {
	if n.isDir() {
		return node{}
	}
	return n
}

// isBlob reports an ordinary or executable file.
func (n node) isBlob() bool { return n.mode.IsFile() && n.mode != filemode.Symlink }

// entry is a named node.
type entry struct {
	name string
	node
}

// edit is a path, other than a folder, at which two trees differ.
type edit struct {
	path     string
	from, to node
}

// list returns a tree's entries, sorted by name. Anything but a folder has none.
func (r *Repo) list(dir node) ([]entry, error) {
	if !dir.isDir() {
		return nil, nil
	}
	obj, err := r.objects.read(dir.id, anySize)
	if err != nil {
		return nil, err
	}
	var tree object.Tree
	if err := tree.Decode(obj.encoded()); err != nil {
		return nil, fmt.Errorf("tree %s: %w", dir.id, err)
	}
	entries := make([]entry, len(tree.Entries))
	for i, e := range tree.Entries {
		entries[i] = entry{name: e.Name, node: node{mode: e.Mode, id: e.Hash.String()}}
	}
	sortByName(entries)
	return entries, nil
}

func sortByName(entries []entry) {
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.name, b.name) })
}

func findByName(entries []entry, name string) node {
	if i, ok := slices.BinarySearchFunc(entries, name, func(e entry, name string) int { return cmp.Compare(e.name, name) }); ok {
		return entries[i].node
	}
	return node{}
}

// projectTree is the project's folder in a commit, or the zero node.
func (r *Repo) projectTree(c Info) (node, error) {
	if c.tree == "" {
		return node{}, nil
	}
	tree := node{mode: filemode.Dir, id: c.tree}
	for name := range strings.FieldsFuncSeq(r.Prefix, func(c rune) bool { return c == '/' }) {
		entries, err := r.list(tree)
		if err != nil {
			return node{}, err
		}
		tree = findByName(entries, name)
	}
	return tree, nil
}

// edits compares the project in two commits, in the order of paths. The zero Info stands before a root commit.
func (r *Repo) edits(ctx context.Context, from, to Info) ([]edit, error) {
	if !r.objects.usesLibrary(to.Hash) {
		return r.editsFromGit(ctx, from, to)
	}
	a, err := r.projectTree(from)
	if err != nil {
		return nil, err
	}
	b, err := r.projectTree(to)
	if err != nil {
		return nil, err
	}
	edits, err := r.compare(nil, "", a, b)
	slices.SortFunc(edits, func(a, b edit) int { return cmp.Compare(a.path, b.path) })
	return edits, err
}

// compare appends the edits at and below a path. go-git's DiffTree is not used, because it reads
// every folder beside a changed one, and takes a folder that it cannot read for the end of the list.
func (r *Repo) compare(edits []edit, name string, from, to node) ([]edit, error) {
	if from == to {
		return edits, nil
	}
	if e := (edit{name, from.unlessDir(), to.unlessDir()}); name != "" && e.from != e.to {
		edits = append(edits, e)
	}
	before, err := r.list(from)
	if err != nil {
		return nil, err
	}
	after, err := r.list(to)
	if err != nil {
		return nil, err
	}
	differing := map[string]bool{}
	for _, e := range slices.Concat(before, after) {
		if findByName(before, e.name) != findByName(after, e.name) {
			differing[e.name] = true
		}
	}
	for child := range differing {
		if edits, err = r.compare(edits, path.Join(name, child), findByName(before, child), findByName(after, child)); err != nil {
			return nil, err
		}
	}
	return edits, nil
}
