package selection

import (
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"hypervigilant/internal/diff"
	"hypervigilant/internal/drive"
	"hypervigilant/internal/git"
	"hypervigilant/internal/problem"
)

// Git's rule files are matched here and not by git, which reads none in a plain folder and stops at the top of
// another repository. Git is still asked where its repository is, how it is configured and what it tracks.

// rules is what holds for the entries of one folder.
type rules struct {
	closed Reason // of the folder, or one above, by what it holds or by a secret's name
	layers []layer
}

// A layer is the rule files of one repository, or of a root outside any, down to some folder. Each repository inside
// the root adds a layer, and a path is closed if any layer closes it. So an inner rule cannot undo an outer one.
type layer struct {
	repo       *repository // nil in a plain folder
	tracked    *tracked    // nil in a plain folder
	top        string      // the folder where the layer begins: "" for the root, else with a final slash
	above      string      // the way from the repository's top down to the root, in the same form
	ignoreCase bool
	ignored    bool // the folder itself is, and with it all below
	ignore     []ignoreRule
	attributes []attributeRule
	overriding int // how many of the last attributes come from info/attributes, which outranks every other file
}

// spell gives a path the form that the layer's patterns are matched against.
func (l *layer) spell(name string) string { return spelling(l.above+name[len(l.top):], l.ignoreCase) }

// rulesIn builds on the rules of the folder above.
func (c *Checker) rulesIn(dir string) (*rules, error) {
	if r := c.folders[dir]; r != nil {
		return r, nil
	}
	c.probeAbove([]string{dir + "/x"})
	found := c.probed[dir]
	if found.err != nil {
		return nil, unreadable(found.err)
	}
	var r *rules
	var err error
	prefix := strings.TrimPrefix(dir+"/", "./")
	if dir == "." {
		r, err = c.rootRules()
	} else {
		r, err = c.inheritedRules(dir, found.marks)
	}
	if err != nil {
		return nil, err
	}
	innermost := &r.layers[len(r.layers)-1]
	if err := c.readFolder(innermost, filepath.Join(c.root, dir), innermost.spell(prefix), found.marks); err != nil {
		return nil, err
	}
	c.folders[dir] = r
	return r, nil
}

func (c *Checker) rootRules() (*rules, error) {
	plain := &rules{layers: []layer{plainLayer("")}}
	repo, err := c.repositories.at(c.ctx, c.root)
	switch {
	case err != nil && c.ignores:
		return nil, gitFailed(err)
	case repo == nil:
		return plain, nil
	}
	l, err := c.repositoryLayer(repo, "")
	if err != nil {
		return nil, err
	}
	walked := ""
	for part := range strings.SplitAfterSeq(repo.Prefix, "/") {
		if part == "" {
			break
		}
		if err := c.readFolder(&l, filepath.Join(repo.Top, walked), spelling(walked, l.ignoreCase), hasIgnore|hasAttributes); err != nil {
			return nil, err
		}
		walked += part
		l.ignored = l.matchesIgnore(spelling(path.Clean(walked), l.ignoreCase), true)
	}
	if l.ignored {
		// A repository that ignores the whole root, as one for a home folder does, has no say in it.
		if files, err := git.Run(c.ctx, c.root, "ls-files", "-z"); err != nil {
			return nil, gitFailed(err)
		} else if len(files) == 0 {
			return plain, nil
		}
	}
	return &rules{layers: []layer{l}}, nil
}

func (c *Checker) inheritedRules(dir string, marks Marks) (*rules, error) {
	parent, err := c.rulesIn(parentOf(dir))
	if err != nil {
		return nil, err
	}
	r := &rules{closed: parent.closed, layers: slices.Clone(parent.layers)}
	if r.closed == Open {
		r.closed = marks.Closes()
	}
	if r.closed == Open && c.IsSecret(dir+"/") {
		r.closed = Secret
	}
	for i := range r.layers {
		l := &r.layers[i]
		l.ignored = l.matchesIgnore(l.spell(dir), true)
	}
	if !marks.has(hasGit) {
		return r, nil
	}
	// Where git cannot open the repository its rule files still hold, and no file counts as tracked.
	inner := plainLayer(dir + "/")
	if repo, _ := c.repositories.at(c.ctx, filepath.Join(c.root, dir)); repo != nil && repo.Prefix == "" {
		inner, err = c.repositoryLayer(repo, dir+"/")
	}
	r.layers = append(r.layers, inner)
	return r, err
}

func plainLayer(top string) layer {
	return layer{top: top, ignoreCase: runtime.GOOS == "darwin" || runtime.GOOS == "windows"}
}

// repositoryLayer starts with the rules that lie outside the checkout.
func (c *Checker) repositoryLayer(repo *repository, top string) (layer, error) {
	l := layer{repo: repo, tracked: &tracked{}, top: top, above: repo.Prefix, ignoreCase: repo.ignoreCase}
	for _, file := range []string{repo.userIgnore, repo.infoFile("exclude")} {
		if err := c.readIgnore(&l, file, ""); err != nil {
			return l, err
		}
	}
	if err := l.readAttributes(repo.infoFile("attributes"), ""); err != nil {
		return l, err
	}
	l.overriding = len(l.attributes)
	return l, l.readAttributes(repo.userAttributes, "")
}

// readFolder adds the rule files of the folder at location, whose patterns start at base.
func (c *Checker) readFolder(l *layer, location, base string, marks Marks) error {
	if marks.has(hasIgnore) {
		if err := c.readIgnore(l, filepath.Join(location, ignoreName), base); err != nil {
			return err
		}
	}
	if !marks.has(hasAttributes) {
		return nil
	}
	return l.readAttributes(filepath.Join(location, attributesName), base)
}

// readRules returns "" unless a regular file is there: opening a pipe would block.
func readRules(file string) (string, error) {
	info, err := os.Stat(file)
	if isMissing(err) || err == nil && !drive.IsRegular(info) {
		return "", nil
	}
	data, err := os.ReadFile(file)
	if err != nil && !isMissing(err) {
		return "", unreadable(err)
	}
	return splitAtCR(diff.WithLF(diff.Decode(data))), nil
}

// splitAtCR adds the lines that end in CR alone. Git takes them for one line, and would leave open what they name.
// That line stays too, since a pattern for macOS's icon files holds a CR.
func splitAtCR(text string) string {
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		lines = append(lines, line)
		if strings.Contains(line, "\r") {
			lines = append(lines, strings.Split(line, "\r")...)
		}
	}
	return strings.Join(lines, "\n")
}

func unreadable(err error) error {
	return problem.New("Make it readable, or add its folder to exclude.", "cannot tell which files are private: %w", err)
}

func gitFailed(err error) error {
	return problem.New("Make `git status` work in this folder, or set respect_gitignore = false.",
		"cannot tell which files git ignores: %w", err)
}
