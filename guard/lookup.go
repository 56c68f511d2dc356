package guard

import (
	"bytes"
	"context"
	"io/fs"
	"path"
	"slices"
	"time"

	"hypervigilant/internal/change"
)

// These bound the search for uses, which holds a message up. Only a slow drive reaches the time.
const (
	maxLookedAt  = 600 // files and folders
	maxLookBytes = 2 << 20
	maxLookFile  = 256 << 10
	maxLookTime  = time.Second
)

// Text returns a file of a tree, masked, for a message to quote. It is "" if the file is missing, closed or not text.
func (g *Guard) Text(ctx context.Context, tree fs.FS, name string) string {
	if _, err := fs.Lstat(tree, name); err != nil { // as most are missing, this comes before the rules
		return ""
	}
	at, err := newView(g, tree).locate(ctx, name)
	if err != nil {
		return ""
	}
	defer at.dir.close()
	doc, err := g.load(at)
	if err != nil {
		return ""
	}
	return doc.masked
}

// Search asks for the files that hold one of some words.
type Search struct {
	Words []string
	Near  []string               // files from whose folders it goes outward
	Wants func(path string) bool // chooses the files to read
	// Visit gets each one's masked text, and reports whether to go on.
	Visit func(path, text string) bool
}

// Search looks at the files that the agent may read. It gives up after a while, and reports whether it got through them all.
func (t *Tools) Search(ctx context.Context, s Search) (isComplete bool) {
	if t.guard.opts.Config.DiffOnly() {
		return false
	}
	l := &lookup{Search: s, guard: t.guard, done: map[string]bool{}, left: maxLookedAt, deadline: time.Now().Add(maxLookTime)}
	for _, start := range outward(s.Near) {
		if w, err := t.view.walk(ctx, start); err == nil {
			l.folder(w, w.start.dir, start, w.entries)
			w.start.dir.close()
		}
		if l.isOver() {
			return false
		}
	}
	return l.done["."] && !l.missed
}

// outward lists the folders of some files, then the folders above those, and so on up to the root.
func outward(files []string) (folders []string) {
	for level := slices.Clone(files); slices.ContainsFunc(level, func(name string) bool { return name != "." }); {
		for i := range level {
			if level[i] = path.Dir(level[i]); level[i] != "." && !slices.Contains(folders, level[i]) {
				folders = append(folders, level[i])
			}
		}
	}
	return append(folders, ".")
}

type lookup struct {
	Search
	guard    *Guard
	done     map[string]bool // folders
	missed   bool            // something could not be read
	left     int             // files and folders
	read     int             // bytes
	deadline time.Time
	buffer   []byte
}

func (l *lookup) isOver() bool {
	return l.left <= 0 || l.read > maxLookBytes || time.Now().After(l.deadline)
}

// folder goes through the files of a folder, and then through the folders below it that are not done.
func (l *lookup) folder(w *walk, dir folder, name string, entries []fs.DirEntry) {
	if l.done[name] {
		return
	}
	l.done[name] = true
	l.left--
	for _, entry := range entries {
		file := path.Join(name, entry.Name())
		if !entry.IsDir() && l.Wants(file) && !l.isOver() && w.shows(file, entry) {
			l.file(dir, file)
		}
	}
	for _, entry := range entries {
		below := path.Join(name, entry.Name())
		if !entry.IsDir() || l.done[below] || l.isOver() || !w.shows(below, entry) {
			continue
		}
		if sub, entries, err := enter(dir, entry.Name()); err == nil {
			l.folder(w, sub, below, entries)
			sub.close()
		} else {
			l.missed = true
		}
	}
}

func (l *lookup) file(dir folder, name string) {
	l.left--
	data, err := dir.read(path.Base(name), l.buffer, maxLookFile)
	if err != nil {
		l.missed = true
		return
	}
	l.buffer, l.read = data, l.read+len(data)
	holds := slices.ContainsFunc(l.Words, func(word string) bool { return bytes.Contains(data, []byte(word)) })
	if holds && !change.IsBinary(data) && !l.Visit(name, l.guard.opts.Secrets.Mask(name, plainText(data))) {
		l.left = 0
	}
}
