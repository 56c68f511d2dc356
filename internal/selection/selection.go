// Package selection answers one question for the whole program: may this path be sent, read or written?
//
// A Selection knows what a name alone can tell: the globs, secret names, version control's folders and the state
// folder. It is cheap, and the poller uses it to find candidates. An Access adds what takes a look at the disk, git
// or the store: ignore rules, encrypting filters and renamed secrets. No file's text may leave the machine before
// an Access has found it Open. When an Access cannot tell, the path is closed.
//
// All paths are slash-separated and relative to the root.
package selection

import (
	"errors"
	"strings"

	"hypervigilant/internal/config"
	"hypervigilant/internal/glob"
	"hypervigilant/internal/secret"
)

// Selection judges paths by their names. It is safe for concurrent use.
type Selection struct {
	root             string
	include, exclude glob.Set
	open, allow      glob.Set
	respectGitignore bool
	configFile       string
	stateDir         string // folded and relative to the root; "" when it lies outside
	secrets          *secret.Filter
	repositories     *repositories
}

// New selects among the files of root. It runs no process.
func New(root string, cfg *config.Config, stateDir string, secrets *secret.Filter) *Selection {
	return &Selection{
		root:             root,
		include:          cfg.Include,
		exclude:          cfg.Exclude,
		open:             cfg.Tools.Open,
		allow:            cfg.Secrets.Allow,
		respectGitignore: cfg.RespectGitignore,
		configFile:       cfg.File,
		stateDir:         foldedBelow(root, stateDir),
		secrets:          secrets,
		repositories:     &repositories{byFolder: map[string]*repository{}},
	}
}

// Selects reports whether a file is one to watch. It gives a reason only for a file
// that the globs ask for and that is withheld all the same.
func (s *Selection) Selects(path string) (ok bool, skipReason string) {
	if !s.include.Match(path) || s.exclude.Match(path) || s.private(path) != Open || isTemporary(path) {
		return false, ""
	}
	if s.IsSecret(path) {
		return false, string(Secret)
	}
	return true, ""
}

// Enters is false when no file below dir can be selected.
func (s *Selection) Enters(dir string) bool {
	return s.private(dir) == Open && s.include.MayMatchUnder(dir) && !s.exclude.MatchesAllUnder(dir)
}

// IsSecret reports a secret's name, whether or not the globs ask for it.
func (s *Selection) IsSecret(path string) bool { return s.secrets.IsSecretFile(path) }

// IsAllowed reports whether the person has exempted path from the rules for secrets.
func (s *Selection) IsAllowed(path string) bool { return s.allow.Match(path) }

// Excludes reports whether exclude closes a file to the tools or, with a final slash, all of a folder.
func (s *Selection) Excludes(path string) bool {
	if dir, isFolder := strings.CutSuffix(path, "/"); isFolder {
		return s.exclude.MatchesAllUnder(dir) && !s.open.MayMatchUnder(dir)
	}
	return s.exclude.Match(path) && !s.open.Match(path)
}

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
