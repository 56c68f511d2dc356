package hooks

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hypervigilant/internal/drive"
	"hypervigilant/internal/git"
)

// site is where a checkout's hooks are, and who may change them.
type site struct {
	dir      string
	owner    string // why the person must add our line; "" if we may
	husky    bool
	lefthook string // its configuration file, if it is installed in this clone
}

func findSite(ctx context.Context, repo *git.Repo) (site, error) {
	dir, err := repo.HooksDir(ctx)
	if err != nil {
		return site{}, err
	}
	s := site{dir: drive.RealPath(dir)}
	if runsLefthook(s.dir) {
		s.lefthook = lefthookConfig(repo.Top)
	}
	s.husky = filepath.Base(dir) == "_" && exists(filepath.Join(dir, "h"))
	scope, err := git.Line(ctx, repo.Top, "config", "--show-scope", "--get", "core.hooksPath")
	if err != nil && !git.IsNo(err) {
		return site{}, err
	}
	scope, _, _ = strings.Cut(scope, "\t")
	switch {
	case s.husky:
		s.owner = "husky manages this repository's hooks"
	case s.lefthook != "":
		s.owner = "lefthook manages this repository's hooks"
	case scope == "global" || scope == "system":
		s.owner = "core.hooksPath is a " + scope + " setting, which other repositories share"
	case isTracked(ctx, repo, s.dir):
		s.owner = "git tracks the hooks folder"
	}
	return s, nil
}

func isTracked(ctx context.Context, repo *git.Repo, dir string) bool {
	if _, private := within(repo.CommonDir, dir); private {
		return false
	}
	// Asking from inside also finds a folder that another checkout tracks.
	files, _ := git.Run(ctx, dir, "ls-files", "-z")
	return len(files) > 0
}

// runsLefthook reports whether `lefthook install` has been run. Until then its configuration does nothing.
func runsLefthook(dir string) bool {
	files, _ := os.ReadDir(dir)
	return slices.ContainsFunc(files, func(file os.DirEntry) bool {
		return strings.Contains(runnable(filepath.Join(dir, file.Name())), "lefthook")
	})
}

func lefthookConfig(top string) string {
	for _, name := range []string{"lefthook", ".lefthook", ".config/lefthook"} {
		for _, extension := range []string{".yml", ".yaml", ".toml", ".json"} {
			if file := filepath.Join(top, name+extension); exists(file) {
				return file
			}
		}
	}
	return ""
}

// Hook says whether one hook will queue commits, and if not, what the person can add.
type Hook struct {
	Name  string
	Fires bool
	File  string // where Add belongs
	Add   string // "" if `hooks install` can do it
	Then  string // what to run afterwards, if anything
}

func (s site) hook(name string) Hook {
	h := Hook{Name: name, File: filepath.Join(s.dir, name)}
	text := runnable(h.File)
	h.Fires = strings.Contains(text, mention)
	switch {
	case h.Fires || s.owner == "":
	case s.husky:
		h.File, h.Add = filepath.Join(filepath.Dir(s.dir), name), call(name)
		h.Fires = text != "" && holds(h.File, call(name))
	case s.lefthook != "":
		h.File, h.Add, h.Then = s.lefthook, lefthookEntry(s.lefthook, name), "lefthook install"
		extension := filepath.Ext(s.lefthook)
		local, line := strings.TrimSuffix(s.lefthook, extension)+"-local"+extension, " "+name+") || :"
		h.Fires = strings.Contains(text, "lefthook") && (holds(s.lefthook, line) || holds(local, line))
	case text == "":
		h.Add, h.Then = "#!/bin/sh\n"+call(name), "chmod +x "+quote(h.File)
	default:
		h.Add = call(name)
	}
	return h
}

// holds reports a line with text that is not commented out.
func holds(file, text string) bool {
	data, _ := os.ReadFile(file)
	for line := range strings.Lines(string(data)) {
		if strings.Contains(line, text) && !strings.HasPrefix(strings.TrimSpace(line), "#") {
			return true
		}
	}
	return false
}

func lefthookEntry(file, name string) string {
	switch filepath.Ext(file) {
	case ".toml":
		return fmt.Sprintf("[%s.commands.hypervigilant]\nrun = '%s'", name, call(name))
	case ".json":
		return fmt.Sprintf(`%q: {"commands": {"hypervigilant": {"run": %q}}}`, name, call(name))
	}
	return fmt.Sprintf("%s:\n  commands:\n    hypervigilant:\n      run: '%s'", name, call(name))
}
