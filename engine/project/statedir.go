package project

import (
	"os"
	"path/filepath"
	"strings"

	"hypervigilant/internal/config"
	"hypervigilant/internal/drive"
	"hypervigilant/internal/store"
)

// inGitDir holds the states of a checkout. The hooks' folder beside it is removed by `hooks uninstall`.
const inGitDir = "hypervigilant-state"

// findState works out where the state belongs, and where it is now. It changes nothing.
func (p *Project) findState(file *config.File) error {
	configured := p.inRoot(file.StateDir())
	p.stateHome = configured
	isDefault := p.hasDefaultState(file.StateDir())
	if isDefault {
		if p.stateHome = p.defaultStateDir(); p.stateHome == "" {
			return errNoUserDir
		}
	}
	// A copy can still lead to the original's state: by an absolute state_dir, or as a copy of a linked worktree.
	if own := filepath.Join(p.stateHome, folderName(p.Root)); store.Exists(own) || p.isTaken(p.stateHome) {
		p.stateHome, isDefault = own, false
	}
	p.StateDir, p.followsGit = p.stateHome, isDefault && !p.Network
	if isDefault && !store.Exists(p.stateHome) {
		if store.Exists(configured) && !p.Network {
			p.StateDir = configured
		} else if dir := p.stateLeftBehind(file); dir != "" {
			p.StateDir = dir
		}
	}
	if o := readOrigin(p.StateDir); o.Root != p.Root && o.isKnown() {
		p.formerRoot = o.Root
	}
	return nil
}

// hasDefaultState is false where the person has chosen a folder, also by making the default name a link.
func (p *Project) hasDefaultState(stateDir string) bool {
	dir := p.inRoot(stateDir)
	_, err := os.Readlink(dir)
	return dir == p.inRoot(config.DefaultStateDir) && err != nil
}

// defaultStateDir is off a network drive, where teammates would share it, and out of reach of `git clean`.
func (p *Project) defaultStateDir() string {
	if p.Network {
		return below(userDir(), folderName(p.Root))
	}
	top, gitDir := checkoutOf(p.Root)
	switch prefix, _ := filepath.Rel(top, p.Root); {
	case gitDir == "":
		return p.inRoot(config.DefaultStateDir)
	case prefix == ".":
		return filepath.Join(gitDir, inGitDir, "top")
	default:
		return filepath.Join(gitDir, inGitDir, folderName(prefix))
	}
}

// checkoutOf finds the git directory without running git, so that the state
// stays in one place where git is missing or distrusts the folder's owner.
func checkoutOf(dir string) (top, gitDir string) {
	for ; ; dir = filepath.Dir(dir) {
		gitDir = filepath.Join(dir, ".git")
		text, _ := os.ReadFile(gitDir) // only a linked worktree or a submodule has a file there
		if linked, ok := strings.CutPrefix(strings.TrimSpace(string(text)), "gitdir: "); ok {
			if gitDir = linked; !filepath.IsAbs(linked) {
				gitDir = filepath.Join(dir, linked)
			}
		}
		if _, err := os.Lstat(filepath.Join(gitDir, "HEAD")); err == nil {
			return dir, drive.RealPath(gitDir)
		}
		if dir == filepath.Dir(dir) {
			return "", ""
		}
	}
}

// isTaken reports that the state in dir serves another folder, which is still there.
func (p *Project) isTaken(dir string) bool {
	o := readOrigin(dir)
	return o.Root != p.Root && sameFile(o.Dir, dir) && isPresent(o.Root) && !p.isSameFolder(o.Root)
}

// isSameFolder reports that root leads to this project too, by a link or as a second mount.
func (p *Project) isSameFolder(root string) bool {
	return sameFile(root, p.Root) || p.share() != "" && p.share() == drive.Address(root)
}

// share names the root on its server, or is "".
func (p *Project) share() string {
	if !p.Network {
		return ""
	}
	return drive.Address(p.Root)
}

// isPresent is false for a folder that is gone, and for the empty place where a drive was mounted.
func isPresent(dir string) bool {
	folder, err := os.Open(dir)
	if err != nil {
		return false
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(1)
	return len(names) > 0
}
