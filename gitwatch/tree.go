package gitwatch

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// node is what a path holds in a tree. The zero node is nothing.
type node struct {
	mode filemode.FileMode
	id   string
}

func (n node) isDir() bool { return n.mode == filemode.Dir }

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

// records walks a tree object without copying it. Each record is "MODE NAME\0ID".
type records struct {
	data   []byte
	idSize int
}

func (r *Repo) records(tree node) (records, error) {
	if !tree.isDir() {
		return records{}, nil
	}
	obj, err := r.objects.read(tree.id, anySize)
	return records{data: obj.data, idSize: len(tree.id) / 2}, err
}

// peek returns the first record, or nil at the end.
func (t *records) peek() []byte {
	end := bytes.IndexByte(t.data, 0) + 1
	if end == 0 || end+t.idSize > len(t.data) {
		return nil
	}
	return t.data[:end+t.idSize]
}

func (t *records) skip(record []byte) { t.data = t.data[len(record):] }

func (t *records) parse(record []byte) entry {
	head, id := record[:len(record)-t.idSize-1], record[len(record)-t.idSize:]
	mode, name, _ := strings.Cut(string(head), " ")
	parsed, _ := filemode.New(mode)
	return entry{name: name, node: node{mode: parsed, id: hex.EncodeToString(id)}}
}

// order sorts as git does, with a slash after a folder's name.
func (e entry) order() string {
	if e.isDir() {
		return e.name + "/"
	}
	return e.name
}

// list returns a tree's entries, sorted by name.
func (r *Repo) list(tree node) (entries []entry, err error) {
	t, err := r.records(tree)
	for record := t.peek(); record != nil; record = t.peek() {
		entries = append(entries, t.parse(record))
		t.skip(record)
	}
	if err == nil && len(t.data) > 0 {
		err = fmt.Errorf("tree %s is damaged", tree.id)
	}
	sortByName(entries)
	return entries, err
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

// edits compares the project in two commits. The zero Info is an empty one.
func (r *Repo) edits(from, to Info) ([]edit, error) {
	a, err := r.projectTree(from)
	if err != nil {
		return nil, err
	}
	b, err := r.projectTree(to)
	if err != nil {
		return nil, err
	}
	return r.compare(nil, "", a, b)
}

// compare appends the edits below dir, entering only subtrees that differ.
func (r *Repo) compare(edits []edit, dir string, from, to node) ([]edit, error) {
	if from == to {
		return edits, nil
	}
	a, err := r.records(from)
	if err != nil {
		return nil, err
	}
	b, err := r.records(to)
	for err == nil {
		left, right, ok := nextDifference(&a, &b)
		if !ok {
			return edits, nil
		}
		path := dir + cmp.Or(left.name, right.name)
		if left.isDir() || right.isDir() {
			edits, err = r.compare(edits, path+"/", left.node, right.node)
		} else {
			edits = append(edits, edit{path: path, from: left.node, to: right.node})
		}
	}
	return nil, err
}

// nextDifference advances two trees past the next name at which they differ.
// The side that lacks the name gives the zero entry.
func nextDifference(a, b *records) (left, right entry, ok bool) {
	x, y := a.peek(), b.peek()
	for x != nil && bytes.Equal(x, y) {
		a.skip(x)
		b.skip(y)
		x, y = a.peek(), b.peek()
	}
	if x != nil {
		left = a.parse(x)
	}
	if y != nil {
		right = b.parse(y)
	}
	if x != nil && y != nil {
		switch cmp.Compare(left.order(), right.order()) {
		case -1:
			y, right = nil, entry{}
		case 1:
			x, left = nil, entry{}
		}
	}
	a.skip(x)
	b.skip(y)
	return left, right, x != nil || y != nil
}
