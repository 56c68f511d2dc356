package hooks

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"hypervigilant/internal/drive"
	"hypervigilant/internal/problem"
)

// Status says whether commits reach the project's queue.
type Status struct {
	Installed bool
	Dir       string // where git looks for hooks
	Owner     string // why we do not change that folder, or ""
	Hooks     []Hook
	CatchesUp bool // commits that run no hook are found in the reflog
}

// Fires reports whether every commit, merge and rebase is queued.
func (s Status) Fires() bool {
	return s.Installed && !slices.ContainsFunc(s.Hooks, func(h Hook) bool { return !h.Fires && h.Name != amHook })
}

// Complete reports whether the commits of `git am` are queued as well.
func (s Status) Complete() bool {
	return s.Installed && !slices.ContainsFunc(s.Hooks, func(h Hook) bool { return !h.Fires })
}

// Status changes nothing.
func (p *Project) Status(ctx context.Context) (Status, error) {
	s, err := findSite(ctx, p.repo)
	if err != nil {
		return Status{}, err
	}
	status := Status{Installed: p.Installed() && exists(p.scriptPath()), Dir: s.dir, Owner: s.owner}
	for _, name := range names {
		status.Hooks = append(status.Hooks, s.hook(name))
	}
	status.CatchesUp = status.Complete() && exists(p.cursorPath()) && p.repo.KeepsReflog(ctx)
	return status, nil
}

func (p *Project) scriptPath() string { return filepath.Join(p.repo.CommonDir, home, scriptFile) }

// Install registers the project and makes the hooks start program.
// Where the hooks are not ours to change, the Status says what to add.
func (p *Project) Install(ctx context.Context, program string) (Status, error) {
	s, err := findSite(ctx, p.repo)
	if err != nil {
		return Status{}, err
	}
	if info, err := os.Stat(s.dir); err == nil && !info.IsDir() {
		return Status{}, problem.Setup("Unset core.hooksPath, or point it at a folder.", "hooks are turned off: %s is not a folder", s.dir)
	}
	if s.owner == "" {
		if err := folder(s.dir).install(); err != nil {
			return Status{}, err
		}
	}
	if err := p.register(program); err != nil {
		return Status{}, err
	}
	if err := p.startCatchingUp(ctx); err != nil {
		return Status{}, err
	}
	return p.Status(ctx)
}

func (p *Project) register(program string) error {
	if err := os.MkdirAll(filepath.Dir(p.scriptPath()), 0o755); err != nil {
		return err
	}
	if err := replace(p.scriptPath(), script, 0o644); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(p.dir, queueDir), 0o700); err != nil {
		return err
	}
	variables := fmt.Sprintf("program=%s\nprefix=%s\nconfig=%s\n", quote(filepath.ToSlash(program)), quote(p.repo.Prefix), quote(p.config))
	return replace(filepath.Join(p.dir, projectFile), variables, 0o600)
}

// Uninstall forgets the project and its queue. With the repository's last project it
// puts the hooks back as they were; otherwise it reports how many still need them.
func (p *Project) Uninstall(ctx context.Context) (others int, err error) {
	s, err := findSite(ctx, p.repo)
	if err != nil {
		return 0, err
	}
	if err := os.RemoveAll(p.dir); err != nil {
		return 0, err
	}
	for _, checkouts := range []string{"", "worktrees/*/"} {
		projects, _ := fs.Glob(os.DirFS(p.repo.CommonDir), checkouts+home+"/*/"+projectFile)
		others += len(projects)
	}
	if others > 0 {
		return others, nil
	}
	// A manager that came later has left our lines in the default folder.
	dirs := []string{drive.RealPath(filepath.Join(p.repo.CommonDir, "hooks")), s.dir}
	for _, dir := range slices.Compact(dirs) {
		if isTracked(ctx, p.repo, dir) || dir != dirs[0] && s.owner != "" {
			continue
		}
		if err := folder(dir).uninstall(); err != nil {
			return 0, err
		}
	}
	_ = os.Remove(filepath.Dir(p.dir)) // a linked worktree's, now empty
	return 0, os.RemoveAll(filepath.Dir(p.scriptPath()))
}
