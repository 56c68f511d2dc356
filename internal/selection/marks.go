package selection

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"

	"hypervigilant/internal/store"
)

const (
	gitName        = ".git"
	ignoreName     = ".gitignore"
	attributesName = ".gitattributes"

	// maxProbes is how many names are looked up at once. On a network drive each takes a round trip.
	maxProbes = 32
)

// Marks records which of the names that matter to the rules a folder holds.
type Marks uint16

const (
	hasGit Marks = 1 << iota
	hasIgnore
	hasAttributes
	hasHead
	hasObjects
	hasRefs
	hasStore
	hasStoreLock
	hasCVSRoot
	hasCVSEntries
)

func markOf(name string) Marks {
	switch name {
	case gitName:
		return hasGit
	case ignoreName:
		return hasIgnore
	case attributesName:
		return hasAttributes
	case "HEAD":
		return hasHead
	case "objects":
		return hasObjects
	case "refs":
		return hasRefs
	case store.FileName:
		return hasStore
	case store.WritesLock:
		return hasStoreLock
	case "Root":
		return hasCVSRoot
	case "Entries":
		return hasCVSEntries
	}
	return 0
}

// MarksIn reads a folder's listing.
func MarksIn(entries []fs.DirEntry) (m Marks) {
	for _, e := range entries {
		m |= markOf(e.Name())
	}
	return m
}

// Closes recognises by its contents a folder that its name does not give away:
// a bare repository, CVS's folder, or the state of another configuration.
func (m Marks) Closes() Reason {
	switch {
	case m.has(hasHead | hasObjects | hasRefs), m.has(hasCVSRoot | hasCVSEntries):
		return VersionControl
	case m.has(hasStore | hasStoreLock):
		return State
	}
	return Open
}

func (m Marks) has(all Marks) bool { return m&all == all }

// RuleFiles names the files whose text decides what is closed below the folder.
func (m Marks) RuleFiles() (names []string) {
	if m.has(hasGit) {
		names = append(names, gitName+"/info/exclude")
	}
	if m.has(hasIgnore) {
		names = append(names, ignoreName)
	}
	if m.has(hasAttributes) {
		names = append(names, attributesName)
	}
	return names
}

// Listed gives the marks of a folder that the caller has listed, which saves looking for them. The root is ".".
type Listed func(dir string) (m Marks, ok bool)

// probe is what a search for a folder's rule files found.
type probe struct {
	marks Marks
	err   error
}

// probeAbove finds the marks of all the folders that lead to paths.
func (c *Checker) probeAbove(paths []string) {
	var unlisted []string
	for _, name := range paths {
		for dir := parentOf(strings.TrimSuffix(name, "/")); ; dir = parentOf(dir) {
			if _, done := c.probed[dir]; done {
				break
			}
			marks, ok := Marks(0), false
			if c.listed != nil {
				marks, ok = c.listed(dir)
			}
			if c.probed[dir] = (probe{marks: marks}); !ok {
				unlisted = append(unlisted, dir)
			}
		}
	}
	names := [...]string{gitName, ignoreName, attributesName}
	errs := make([][len(names)]error, len(unlisted))
	var group errgroup.Group
	group.SetLimit(maxProbes)
	for i, dir := range unlisted {
		for j, name := range names {
			group.Go(func() error {
				_, errs[i][j] = os.Lstat(filepath.Join(c.root, dir, name))
				return nil
			})
		}
	}
	_ = group.Wait()
	for i, dir := range unlisted {
		var p probe
		for j, err := range errs[i] {
			if err == nil {
				p.marks |= markOf(names[j])
			} else if !isMissing(err) {
				p.err = err
			}
		}
		c.probed[dir] = p
	}
}

func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG)
}
