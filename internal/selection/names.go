package selection

import (
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"hypervigilant/internal/config"
)

// private recognises version control's folders and our own state, in any spelling.
func (s *Selection) private(path string) Reason {
	for part := range strings.SplitSeq(path, "/") {
		// Folding is slow, and only these first bytes can lead to one of the names below.
		if part == "" || part[0] != '.' && part[0] != '_' && part[0] < utf8.RuneSelf {
			continue
		}
		switch part = fold(part); part {
		case ".git", ".hg", ".svn", ".bzr", ".jj", ".sl", ".pijul", "_darcs", ".fslckout", "_fossil_":
			return VersionControl
		}
		if strings.HasPrefix(part, config.DefaultStateDir) {
			return State
		}
	}
	// The loop has dealt with a state folder of the usual name.
	if s.stateDir != "" && !strings.HasPrefix(s.stateDir, config.DefaultStateDir) && Within(fold(path), s.stateDir) {
		return State
	}
	return Open
}

// fold gives one spelling to all the names that some drive takes for the same one.
func fold(name string) string {
	name = strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, name)
	return strings.TrimRight(norm.NFC.String(name), ". ")
}

// Within reports whether name is top or lies below it. The root is ".", and nothing lies within "".
func Within(name, top string) bool {
	rest, ok := strings.CutPrefix(name, top)
	return top == "." || top != "" && ok && (rest == "" || rest[0] == '/')
}

// foldedBelow is the folded path from root to a file, whichever links lead to either.
// It is "" when the file lies outside, or in git's folder, which is closed anyway.
func foldedBelow(root, file string) string {
	if !filepath.IsAbs(file) {
		file = filepath.Join(root, file)
	}
	path, err := filepath.Rel(resolve(root), resolve(file))
	if path = filepath.ToSlash(path); err != nil || !filepath.IsLocal(path) || Within(path, ".git") {
		return ""
	}
	return fold(path)
}

// resolve follows the links in as much of path as exists.
func resolve(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}
