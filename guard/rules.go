package guard

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"hypervigilant/internal/config"
	"hypervigilant/internal/drive"
	"hypervigilant/internal/git"
	"hypervigilant/internal/store"
)

var (
	errGit      = errors.New("is git's metadata, which is closed to you; go on without it")
	errState    = errors.New("is Hypervigilant's state, which is closed to you; go on without it")
	errSecret   = errors.New("may hold secrets, and so is closed to you; go on without it")
	errControl  = errors.New("configures Hypervigilant, Letta or git hooks, so only the person changes it; describe the change in your reply")
	errUnignore = errors.New("decides what you may read, so you can only append patterns without '!'; describe other changes in your reply")
)

// fold spells alike all the names that some drive takes for the same one.
func fold(name string) string {
	name = strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, name)
	return strings.TrimRight(norm.NFC.String(name), ". ")
}

// withheld says why a path may be neither read nor written, going by its name.
func (g *Guard) withheld(name string) error {
	folded := fold(name)
	for part := range strings.SplitSeq(folded, "/") {
		if part = strings.TrimRight(part, ". "); part == ".git" {
			return errGit
		} else if strings.HasPrefix(part, config.DefaultStateDir) {
			return errState
		}
	}
	if within(folded, g.stateDir) {
		return errState
	}
	if g.opts.Secrets.IsSecretFile(name) {
		return errSecret
	}
	return nil
}

// withheldFolder knows a bare repository, or another configuration's state, by what it holds.
func withheldFolder(entries []fs.DirEntry) error {
	holds := func(names ...string) bool {
		for _, name := range names {
			if !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name }) {
				return false
			}
		}
		return true
	}
	switch {
	case holds("HEAD", "objects", "refs"):
		return errGit
	case holds(store.FileName, store.WritesLock):
		return errState
	}
	return nil
}

// foldedBelow is the folded path from the root to a file, or "" when that lies outside.
func (g *Guard) foldedBelow(absolute string) string {
	name, inside := g.below(drive.RealPath(absolute))
	if !inside {
		return ""
	}
	return fold(name)
}

func within(name, dir string) bool {
	rest, ok := strings.CutPrefix(name, dir)
	return dir != "" && ok && (rest == "" || rest[0] == '/')
}

// protected says why a file that may be read may not be written, going by its name.
func (g *Guard) protected(ctx context.Context, name string) error {
	folded := fold(name)
	for part := range strings.SplitSeq(folded, "/") {
		if isControlName(strings.TrimRight(part, ". ")) {
			return errControl
		}
	}
	control, err := g.hookFiles(ctx)
	if err != nil {
		return err
	}
	for _, file := range append(control, g.opts.Config.File) {
		if within(folded, g.foldedBelow(file)) {
			return errControl
		}
	}
	return nil
}

func isControlName(name string) bool {
	switch name {
	case ".letta", ".husky", ".lefthook", ".lefthook-local", ".git-hooks":
		return true
	}
	stem, extension := strings.TrimPrefix(strings.TrimSuffix(name, path.Ext(name)), "."), path.Ext(name)
	if !slices.Contains([]string{".toml", ".json", ".jsonc", ".yml", ".yaml"}, extension) {
		return strings.HasPrefix(name, ".huskyrc") || strings.HasPrefix(name, "husky.config.")
	}
	return slices.Contains([]string{"hypervigilant", "lefthook", "lefthook-local", "pre-commit-config", "prek", "overcommit", "huskyrc"}, stem)
}

// hookFiles lists the hooks folder that git uses now, and the scripts that it links to.
func (g *Guard) hookFiles(ctx context.Context) ([]string, error) {
	repo, err := git.Find(g.opts.Root)
	if git.IsAbsent(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	dir, err := repo.HooksDir(ctx)
	if err != nil {
		return nil, err
	}
	files := []string{dir}
	hooks, _ := os.ReadDir(dir) // it need not exist
	for _, hook := range hooks {
		if hook.Type()&fs.ModeSymlink != 0 {
			files = append(files, filepath.Join(dir, hook.Name()))
		}
	}
	return files, nil
}

// protectedText says why a file may not go from one text to another.
func (g *Guard) protectedText(name, before, after string) error {
	name = fold(path.Base(name))
	if isConfiguration(name, before) || isConfiguration(name, after) {
		return errControl
	}
	if name == ".gitignore" && g.opts.Config.RespectGitignore && !ignoresNoLess(before, after) {
		return errUnignore
	}
	return nil
}

// isConfiguration knows a file for --config, which can have any name, by its required keys.
func isConfiguration(name, text string) bool {
	if extension := path.Ext(name); extension != ".toml" && extension != ".json" {
		return false
	}
	hasKey := func(key string) bool {
		return strings.Contains(text, `"`+key+`"`) || strings.Contains(text, key+" ") || strings.Contains(text, key+"=")
	}
	return hasKey("version") && hasKey("project") && (hasKey("agent_id") || hasKey("agentId"))
}

func ignoresNoLess(before, after string) bool {
	if before != "" && !strings.HasSuffix(before, "\n") {
		before += "\n"
	}
	added, ok := strings.CutPrefix(after, before)
	return ok && !strings.Contains("\n"+strings.TrimPrefix(added, byteOrderMark), "\n!")
}
