package git

import (
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// found holds the location of each folder, since the parts of one command each ask for the same one.
var found sync.Map

// A location holds while the nearest .git is the same folder and unchanged. Git changes that whenever it writes its configuration.
type location struct {
	repo   Repo
	marker fs.FileInfo
}

func recall(dir string, marker fs.FileInfo) (*Repo, bool) {
	stored, _ := found.Load(dir)
	l, ok := stored.(location)
	return &l.repo, ok && os.SameFile(l.marker, marker) && l.marker.ModTime().Equal(marker.ModTime())
}

// remember passes over a linked checkout, whose metadata may change while its .git does not.
func remember(dir string, marker fs.FileInfo, repo Repo) {
	if own, err := os.Lstat(filepath.Join(repo.Top, ".git")); err == nil && marker.IsDir() && os.SameFile(own, marker) {
		found.Store(dir, location{repo, marker})
	}
}

// nearestGit is the .git at or above dir, or nil.
func nearestGit(dir string) fs.FileInfo {
	for {
		if info, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return info
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return nil
		}
		dir = parent
	}
}
