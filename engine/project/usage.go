package project

import (
	"io/fs"
	"os"
	"path/filepath"

	"hypervigilant/internal/config"
	"hypervigilant/internal/store"
)

// usage is the user's own record of having used a state at a root. It tells a move
// from a state that an archive has brought, and finds a state that a move has left behind.
type usage struct {
	Root       string `json:"root"`
	Dir        string `json:"dir"`
	IsDefault  bool   `json:"is_default"` // the person did not choose Dir
	Project    string `json:"project"`
	Share      string `json:"share"`
	ConfigTime int64  `json:"config_time"` // a move keeps the file's time; a clone does not
}

func usageFile(root, id string) string { return below(settingsOf(root), "state-"+id+".json") }

// recordUsage may fail: without the record all works, except that a move counts as a copy.
func (p *Project) recordUsage(id string) {
	now := usage{p.Root, p.StateDir, p.hasDefaultState(p.Config.StateDir), p.Config.Project, p.share(), modTime(p.Config.File)}
	var before usage
	// Of two configurations that share a state, the root's own describes it.
	if found, _ := readJSON(usageFile(p.Root, id), &before); !found || before != now && p.configFile == "" {
		_ = writeJSON(usageFile(p.Root, id), now)
	}
}

// stateLeftBehind finds the default state that this project had at another path, or returns "".
// Such a state lies outside the root: in the user's folder, or in the git directory above.
func (p *Project) stateLeftBehind(file *config.File) (dir string) {
	if settingsDir() == "" {
		return ""
	}
	share, changed := p.share(), modTime(file.Name())
	names, _ := fs.Glob(os.DirFS(settingsDir()), "*/state-*.json") // the pattern is valid
	for _, name := range names {
		var u usage
		if found, _ := readJSON(filepath.Join(settingsDir(), name), &u); !found || !u.IsDefault {
			continue
		}
		sameShare := share != "" && u.Share == share
		sameCheckout := filepath.Base(filepath.Dir(u.Dir)) == inGitDir && filepath.Dir(u.Dir) == filepath.Dir(p.stateHome)
		alike := u.Project == file.Project() && (u.ConfigTime == changed || sameCheckout)
		switch {
		case !sameShare && !alike || !store.Exists(u.Dir) || readOrigin(u.Dir).Root != u.Root:
		case sameShare:
			return u.Dir
		case u.Root == p.Root || !isPresent(u.Root):
			dir = u.Dir
		}
	}
	return dir
}

func modTime(file string) int64 {
	info, err := os.Stat(file)
	if err != nil {
		return 0
	}
	return info.ModTime().UnixNano()
}
