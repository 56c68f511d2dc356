package selection

import (
	"path/filepath"
	"slices"
	"strings"

	"hypervigilant/internal/git"
)

// maxPathspecs is the number of paths past which listing git's whole index is cheaper than naming them.
const maxPathspecs = 32

// ignoreRule is one line of an ignore file.
type ignoreRule struct {
	pattern
	negated bool
}

func parseIgnore(text, base string) (parsed []ignoreRule) {
	for line := range strings.SplitSeq(text, "\n") {
		if strings.HasPrefix(line, "#") {
			continue
		}
		line, negated := strings.CutPrefix(trimSpaces(line), "!")
		if p, ok := parsePattern(line, base); ok {
			parsed = append(parsed, ignoreRule{p, negated})
		}
	}
	return parsed
}

// trimSpaces drops the spaces at the end of a line, except one that a backslash escapes.
func trimSpaces(line string) string {
	trimmed := strings.TrimRight(line, " ")
	if backslashes := len(trimmed) - len(strings.TrimRight(trimmed, `\`)); backslashes%2 == 1 && trimmed != line {
		return trimmed + " "
	}
	return trimmed
}

func (c *Checker) readIgnore(l *layer, file, base string) error {
	if !c.ignores || l.ignored {
		return nil
	}
	text, err := readRules(file)
	l.ignore = slices.Concat(l.ignore, parseIgnore(spelling(text, l.ignoreCase), base))
	return err
}

// matchesIgnore lets the last matching line decide. Nothing comes back from below an ignored folder.
func (l *layer) matchesIgnore(spelled string, isFolder bool) bool {
	if l.ignored {
		return true
	}
	name := spelled[strings.LastIndexByte(spelled, '/')+1:]
	for i := len(l.ignore) - 1; i >= 0; i-- {
		if rule := &l.ignore[i]; rule.matches(spelled, name, isFolder) {
			return !rule.negated
		}
	}
	return false
}

// isIgnored follows git: a tracked file, or a folder that holds one, is not ignored.
func (c *Checker) isIgnored(r *rules, name string, isFolder bool) (bool, error) {
	for i := range r.layers {
		l := &r.layers[i]
		if !l.ignored && len(l.ignore) == 0 || !l.matchesIgnore(l.spell(name), isFolder) {
			continue
		}
		if isTracked, err := c.isTracked(l, name); !isTracked {
			return true, err
		}
	}
	return false, nil
}

// tracked holds a repository's files in order, from the top of its layer. It is read at the first need.
type tracked struct {
	files []string
	read  bool
}

// holds reports one of the files, or a folder above one.
func (t *tracked) holds(name string) bool {
	_, isFile := slices.BinarySearch(t.files, name)
	next, _ := slices.BinarySearch(t.files, name+"/")
	return isFile || next < len(t.files) && strings.HasPrefix(t.files[next], name+"/")
}

func (c *Checker) isTracked(l *layer, name string) (bool, error) {
	if l.repo == nil {
		return false, nil
	}
	if !l.tracked.read {
		args := []string{"ls-files", "--cached", "--recurse-submodules", "-z", "--"}
		if len(c.asked) <= maxPathspecs {
			for _, asked := range c.asked {
				if inner, ok := strings.CutPrefix(strings.TrimSuffix(asked, "/"), l.top); ok {
					args = append(args, inner)
				}
			}
		}
		out, err := git.Run(c.ctx, filepath.Join(c.root, l.top), args...)
		if err != nil {
			return false, gitFailed(err)
		}
		l.tracked.files, l.tracked.read = git.Split(out), true
		for i, file := range l.tracked.files {
			l.tracked.files[i] = spelling(file, false)
		}
		slices.Sort(l.tracked.files)
	}
	return l.tracked.holds(spelling(name[len(l.top):], false)), nil
}
