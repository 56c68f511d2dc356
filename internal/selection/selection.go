// Package selection decides which files of a project are watched.
package selection

import (
	"errors"
	"path/filepath"
	"strings"

	"hypervigilant/internal/config"
	"hypervigilant/internal/glob"
	"hypervigilant/internal/secret"
)

// SecretReason is why a file with a secret's name is skipped.
const SecretReason = "secret file"

// Selection is safe for concurrent use. Its paths are slash-separated and relative to the root.
type Selection struct {
	include, exclude glob.Set
	allow            glob.Set
	stateDir         string // relative to the root; no path matches it when it lies outside
	secrets          *secret.Filter
	ignore           *ignoreRules
}

// New selects among the files of root. It runs no process.
func New(root string, cfg *config.Config, stateDir string, secrets *secret.Filter) *Selection {
	return &Selection{
		include:  cfg.Include,
		exclude:  cfg.Exclude,
		allow:    cfg.Secrets.Allow,
		stateDir: relative(root, stateDir),
		secrets:  secrets,
		ignore:   &ignoreRules{root: root, respected: cfg.RespectGitignore},
	}
}

// Selects judges path by its name alone. It gives a reason only for a file
// that the globs ask for and that is withheld all the same.
func (s *Selection) Selects(path string) (ok bool, skipReason string) {
	if !s.include.Match(path) || s.exclude.Match(path) || s.isPrivate(path) || isTemporary(path) {
		return false, ""
	}
	if s.IsSecret(path) {
		return false, SecretReason
	}
	return true, ""
}

// Enters is false when no file below dir can be selected.
func (s *Selection) Enters(dir string) bool {
	return !s.isPrivate(dir) && s.include.MayMatchUnder(dir) && !s.exclude.MatchesAllUnder(dir)
}

// IsSecret reports a secret's name, whether or not the globs ask for it.
func (s *Selection) IsSecret(path string) bool { return s.secrets.IsSecretFile(path) }

// IsAllowed reports whether the person has exempted path from the rules for secrets.
func (s *Selection) IsAllowed(path string) bool { return s.allow.Match(path) }

// Globs is the part of a Selection that is kept from one run to the next.
type Globs struct {
	Include []string `json:"include"`
	Exclude []string `json:"exclude"`

	Also [][]string `json:"also"` // the lists that narrow Include until it is trusted
}

// Globs returns the globs as they were written.
func (s *Selection) Globs() Globs {
	return Globs{Include: s.include.Patterns(), Exclude: s.exclude.Patterns(), Also: s.include.Also()}
}

// With returns the same selection under other globs.
func (s *Selection) With(globs Globs) (*Selection, error) {
	other := *s
	var includeErr, excludeErr error
	other.include, includeErr = glob.Compile(globs.Include, globs.Also...)
	other.exclude, excludeErr = glob.Compile(globs.Exclude)
	return &other, errors.Join(includeErr, excludeErr)
}

// isPrivate reports git's metadata and the state folder.
func (s *Selection) isPrivate(path string) bool {
	if rest, ok := strings.CutPrefix(path, s.stateDir); ok && (rest == "" || rest[0] == '/') {
		return true
	}
	for part := range strings.SplitSeq(path, "/") {
		if len(part) == len(".git") && strings.EqualFold(part, ".git") {
			return true
		}
	}
	return false
}

// relative spells dir from root, whichever links lead to either.
func relative(root, dir string) string {
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(root, dir)
	}
	path, err := filepath.Rel(resolve(root), resolve(dir))
	if err != nil {
		return ".."
	}
	return filepath.ToSlash(path)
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
