package hooks

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"hypervigilant/gitwatch"
	"hypervigilant/internal/git"
)

// beingWritten is how long an incomplete file is taken to be one that a hook is still writing.
const beingWritten = 10 * time.Second

// Entry is one line, "KIND COMMIT BASE REF", in a file named "NUMBER.PID".
type Entry struct {
	gitwatch.Queued
	Damaged bool // the file holds no entry, as after a full disk
	file    string
}

func parseEntry(text string) (Entry, bool) {
	line, whole := strings.CutSuffix(text, "\n")
	f := strings.SplitN(line, " ", 4)
	if !whole || len(f) < 4 || strings.Contains(line, "\n") || !git.IsHash(f[1]) || !git.IsHash(f[2]) {
		return Entry{}, false
	}
	e := Entry{Queued: gitwatch.Queued{Kind: gitwatch.Kind(f[0]), Commit: f[1], Base: f[2]}}
	if branch, ok := strings.CutPrefix(f[3], "refs/heads/"); ok {
		e.Branch = branch
	}
	return e, slices.Contains([]gitwatch.Kind{gitwatch.KindCommit, gitwatch.KindPick, gitwatch.KindAmend, gitwatch.KindMerge}, e.Kind)
}

// entryNumber reads an entry's place in the queue from its file's name. It is 0 for any other file.
func entryNumber(name string) int {
	digits, _, _ := strings.Cut(name, ".")
	n, _ := strconv.Atoi(digits)
	return n
}

// Pending lists the queue, oldest first. An empty queue costs one directory read.
func (p *Project) Pending() ([]Entry, error) {
	dir := filepath.Join(p.dir, queueDir)
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, ignoreMissing(err)
	}
	number := func(file os.DirEntry) int { return entryNumber(file.Name()) }
	files = slices.DeleteFunc(files, func(file os.DirEntry) bool { return number(file) <= 0 })
	slices.SortStableFunc(files, func(a, b os.DirEntry) int { return cmp.Compare(number(a), number(b)) })
	var entries []Entry
	for _, file := range files {
		path := filepath.Join(dir, file.Name())
		text, err := os.ReadFile(path)
		if ignoreMissing(err) != nil {
			return nil, err
		}
		e, ok := parseEntry(string(text))
		if !ok {
			if info, err := file.Info(); err != nil || time.Since(info.ModTime()).Abs() < beingWritten {
				continue
			}
			e = Entry{Damaged: true}
		}
		e.file = path
		entries = append(entries, e)
	}
	return entries, nil
}

// Remove takes an entry off the queue.
func (p *Project) Remove(e Entry) error { return ignoreMissing(os.Remove(e.file)) }

// Count is the number of different commits among entries.
func Count(entries []Entry) int {
	commits := map[string]bool{}
	for _, e := range entries {
		if !e.Damaged {
			commits[e.Commit] = true
		}
	}
	return len(commits)
}
