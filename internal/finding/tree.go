package finding

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"

	"hypervigilant/internal/change"
	"hypervigilant/internal/diff"
	"hypervigilant/internal/store"
)

// Detached stands for the branch where HEAD is on none.
const Detached = "HEAD"

// Tree is the project's files at one moment: a folder, a commit or the index.
type Tree struct {
	Files   fs.FS           // nil when only the changed files are known
	Branch  string          // "" outside git
	Commit  string          // if the tree is one
	Changes []change.Change // that led to it; their new versions count instead of Files

	// Descends is nil when the changes are someone's edits. For changes that git made, it reports
	// whether the history that is now checked out went through a change's old version.
	Descends func(change.Change) bool
	// Precedes, unless nil, reports a commit that was made on top of this tree's.
	Precedes func(commit string) bool
	// Closed, unless nil, reports a file of which the agent may no longer be told.
	Closed func(path string) bool
}

// A view reads each file of a tree once. One goroutine uses it.
type view struct {
	Tree
	tracker  *Tracker
	from, to map[string]*change.Change // the changes by their old path, and by their new one
	files    map[string]*fileText
	known    map[string]bool // versions that findings have been seen in
	missing  map[string]bool
	olds     map[*change.Change]*fileText
	edits    map[[2]*fileText]diff.LineEdits
	buffer   bytes.Buffer // of the last file that was read
}

func (tr *Tracker) view(tree Tree) *view {
	v := &view{Tree: tree, tracker: tr, from: map[string]*change.Change{}, to: map[string]*change.Change{}, files: map[string]*fileText{},
		known: map[string]bool{}, missing: map[string]bool{}, olds: map[*change.Change]*fileText{}, edits: map[[2]*fileText]diff.LineEdits{}}
	for i := range tree.Changes {
		c := &tree.Changes[i]
		if c.Old != nil {
			v.from[c.From()] = c
		}
		if c.New != nil {
			v.to[c.Path] = c
		}
	}
	return v
}

// read masks a file as the agent sees it. Masking is slow, and a text whose hash is that of a known version had nothing to mask.
func (v *view) read(path string, raw []byte) *fileText {
	if change.IsBinary(raw) {
		raw = nil
	}
	text := diff.Decode(raw)
	version := hash(text)
	if !v.known[version] {
		text = v.tracker.secrets.Mask(path, text)
		version = hash(text)
	}
	return &fileText{path: path, version: version, text: strings.TrimSuffix(diff.WithLF(text), "\n")}
}

// file is nil for one that is missing or cannot be read.
func (v *view) file(path string) *fileText {
	text, read := v.files[path]
	if read {
		return text
	}
	switch {
	case v.to[path] != nil:
		text = v.read(path, v.to[path].New.Text)
	case v.touches(path):
		v.missing[path] = true
	case v.Files != nil:
		raw, err := readInto(&v.buffer, v.Files, path)
		if v.missing[path] = errors.Is(err, fs.ErrNotExist); err == nil {
			text = v.read(path, raw)
		}
	}
	v.files[path] = text
	return text
}

// forgetFiles keeps a long listing from holding every file's text at once.
func (v *view) forgetFiles() {
	const maxFiles = 32
	if len(v.Changes) == 0 && len(v.files) > maxFiles {
		clear(v.files)
	}
}

// lacks reports a file that is known not to exist.
func (v *view) lacks(path string) bool { return v.file(path) == nil && v.missing[path] }

func (v *view) touches(path string) bool { return v.from[path] != nil || v.to[path] != nil }

// old is the file before a change, or nil for a new one.
func (v *view) old(c *change.Change) *fileText {
	if v.olds[c] == nil && c.Old != nil {
		v.olds[c] = v.read(c.From(), c.Old.Text)
	}
	return v.olds[c]
}

func (v *view) compare(before, after *fileText) diff.LineEdits {
	pair := [2]*fileText{before, after}
	if _, done := v.edits[pair]; !done {
		v.edits[pair] = diff.CompareLines(before.lines(), after.lines())
	}
	return v.edits[pair]
}

// added lists the runs of a file that its change has written. A run is empty where lines were only removed.
func (v *view) added(path string) (runs []diff.Lines) {
	c := v.to[path]
	if c == nil {
		return nil
	} else if c.Old == nil {
		return []diff.Lines{{First: 1, Count: len(v.file(path).lines())}}
	}
	for _, e := range v.compare(v.old(c), v.file(path)) {
		runs = append(runs, e.New)
	}
	return runs
}

// had reports whether this line of work is known to have had a finding's text.
// A commit did not, if the text first came with a later one.
func (v *view) had(f *store.Finding) bool {
	return v.isOnBranch(f) && (v.Precedes == nil || !v.Precedes(f.Commit))
}

func (v *view) isOnBranch(f *store.Finding) bool {
	if review := v.tracker.review; review != "" && f.Reviews[review] != "" {
		return true
	} else if v.Commit != "" && f.Commit == "" {
		return false // so far it has only been saved
	}
	return v.Branch == "" || slices.Contains(f.Branches, "") || slices.Contains(f.Branches, v.Branch)
}

func (t Tree) closes(f *store.Finding) bool { return t.Closed != nil && t.Closed(f.Path) }

func readFile(files fs.FS, name string) ([]byte, error) {
	return readInto(new(bytes.Buffer), files, name)
}

func readInto(buffer *bytes.Buffer, files fs.FS, name string) ([]byte, error) {
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	buffer.Reset()
	_, err = buffer.ReadFrom(io.LimitReader(file, change.MaxBatchText))
	return buffer.Bytes(), err
}
