package hooks

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"hypervigilant/internal/git"
)

// Kind says which git command an entry comes from.
type Kind string

// The hook script writes these words.
const (
	Commit Kind = "commit"
	Pick   Kind = "pick"  // a commit made by a rebase
	Amend  Kind = "amend" // follows the Commit of an amend; Base is what it replaced
	Merge  Kind = "merge" // a merge or pull; Base is where the branch was

	// Damaged is a file that is no entry, as a full disk leaves one.
	Damaged Kind = "damaged"
)

// beingWritten is how long a file that is no entry yet may still become one.
const beingWritten = 10 * time.Second

// Entry is one line, "KIND COMMIT BASE REF", in a file named "NUMBER.PID".
type Entry struct {
	Kind         Kind
	Commit, Base string
	Branch       string // "" on a detached HEAD
	file         string
}

func parseEntry(text string) (Entry, bool) {
	line, whole := strings.CutSuffix(text, "\n")
	f := strings.SplitN(line, " ", 4)
	if !whole || len(f) < 4 || strings.Contains(line, "\n") || !git.IsHash(f[1]) || !git.IsHash(f[2]) {
		return Entry{}, false
	}
	e := Entry{Kind: Kind(f[0]), Commit: f[1], Base: f[2]}
	if branch, ok := strings.CutPrefix(f[3], "refs/heads/"); ok {
		e.Branch = branch
	}
	return e, slices.Contains([]Kind{Commit, Pick, Amend, Merge}, e.Kind)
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
			e = Entry{Kind: Damaged}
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
		if e.Kind != Damaged {
			commits[e.Commit] = true
		}
	}
	return len(commits)
}
