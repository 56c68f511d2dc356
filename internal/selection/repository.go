package selection

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"hypervigilant/internal/git"
)

// configLife is how long git's configuration is trusted, so that a burst of questions starts git once.
const configLife = 2 * time.Second

// repository is a checkout, with the part of its configuration that bears on the rules. It is never modified.
type repository struct {
	*git.Repo
	ignoreCase                 bool
	userIgnore, userAttributes string
	encrypting                 map[string]bool // the filters whose commands encrypt
	read                       time.Time
}

func (r *repository) infoFile(name string) string { return filepath.Join(r.CommonDir, "info", name) }

// repositories remembers the repository of the root, and those below it.
type repositories struct {
	mu       sync.Mutex // not held while git runs
	byFolder map[string]*repository
}

func (rs *repositories) known(dir string) *repository {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	return rs.byFolder[dir]
}

// at is nil for a plain folder, which is looked at again each time because it may become a repository.
func (rs *repositories) at(ctx context.Context, dir string) (repo *repository, err error) {
	var found *git.Repo
	if known := rs.known(dir); known != nil {
		if _, err := os.Stat(known.GitDir); err == nil && time.Since(known.read) < configLife {
			return known, nil
		} else if err == nil {
			found = known.Repo
		}
	}
	if found == nil {
		found, err = git.Find(dir)
	}
	if err == nil {
		repo, err = configure(ctx, found)
	} else if errors.Is(err, git.ErrNotRepository) {
		err = nil
	}
	rs.mu.Lock()
	defer rs.mu.Unlock()
	rs.byFolder[dir] = repo
	return repo, err
}

func configure(ctx context.Context, found *git.Repo) (*repository, error) {
	out, err := git.Run(ctx, found.Top, "config", "-z", "--get-regexp", `^(core\.(ignorecase|excludesfile|attributesfile)|filter\..*)$`)
	if err != nil && !git.IsNo(err) {
		return nil, err
	}
	home, _ := os.UserHomeDir() // without one there are no such files
	user := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git")
	r := &repository{
		Repo: found, userIgnore: filepath.Join(user, "ignore"), userAttributes: filepath.Join(user, "attributes"),
		encrypting: map[string]bool{}, read: time.Now(),
	}
	locate := func(file string) string {
		if rest, ok := strings.CutPrefix(file, "~/"); ok {
			return filepath.Join(home, rest)
		} else if filepath.IsAbs(file) {
			return file
		}
		return filepath.Join(found.Top, file)
	}
	for _, entry := range git.Split(out) {
		switch key, value, _ := strings.Cut(entry, "\n"); key {
		case "core.ignorecase":
			r.ignoreCase = !slices.Contains([]string{"false", "no", "off", "0"}, strings.ToLower(value))
		case "core.excludesfile":
			r.userIgnore = locate(value)
		case "core.attributesfile":
			r.userAttributes = locate(value)
		default: // filter.NAME.clean and the like
			if namesEncryption(value) {
				r.encrypting[strings.TrimSuffix(strings.TrimPrefix(key, "filter."), path.Ext(key))] = true
			}
		}
	}
	return r, nil
}

// In tells a new selection the repository of its root, which saves the process that would find it.
func (s *Selection) In(repo *git.Repo) *Selection {
	s.repositories.byFolder[s.root] = &repository{Repo: repo} // its configuration is read at the first question
	return s
}

// OuterRuleFiles names the rule files above the root, and git's index. Both are empty until a question has met a repository.
func (s *Selection) OuterRuleFiles() (rules []string, index string) {
	repo := s.repositories.known(s.root)
	if repo == nil {
		return nil, ""
	}
	rules = []string{repo.infoFile("exclude")}
	for dir := path.Clean(repo.Prefix); dir != "."; {
		dir = path.Dir(dir)
		rules = append(rules, filepath.Join(repo.Top, dir, ignoreName), filepath.Join(repo.Top, dir, attributesName))
	}
	return rules, filepath.Join(repo.GitDir, "index")
}
