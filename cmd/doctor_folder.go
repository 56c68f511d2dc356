package cmd

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"hypervigilant/engine"
	"hypervigilant/hooks"
	"hypervigilant/internal/display"
	"hypervigilant/internal/git"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/selection"
	"hypervigilant/internal/store"
)

func (d *doctor) checkConfiguration(arg projectArg) (found string, err error) {
	if d.project, err = arg.load(d.app); err != nil {
		return "", err
	}
	return d.project.Config.File, nil
}

func (d *doctor) checkGit() (string, error) {
	ctx, root := d.app.Ctx, d.project.Root
	repo, err := git.Find(root)
	wantsWorktree := d.project.Config.Worktree.Enabled
	switch {
	case errors.Is(err, git.ErrNotRepository) && wantsWorktree:
		return "", problem.Setup("Run `git init` and commit, or turn the worktree off.", "worktree.enabled needs a git repository")
	case errors.Is(err, git.ErrNotRepository):
		return "not a repository, which watching does not need", nil
	case err != nil:
		return "", orCure(err, "Make `git status` work in "+root+".")
	}
	if wantsWorktree {
		if head, err := repo.Head(ctx); err == nil && head == "" {
			return "", problem.Setup("Make a first commit, or turn the worktree off.", "worktree.enabled needs a commit to start from")
		}
		if _, err := git.Run(ctx, root, "var", "GIT_COMMITTER_IDENT"); err != nil {
			return "", problem.Setup("Set user.name and user.email with `git config`.", "git has no identity for the worktree's commits")
		}
	}
	if operation := repo.Operation(); operation != "" {
		return "", caution{problem.New("Finish or abort it.", "a %s is under way, so nothing is delivered", operation)}
	}
	release, err := git.Line(ctx, root, "version")
	return release + ", in " + repo.Top, err
}

func (d *doctor) checkHooks() (string, error) {
	const cure = "Run `hypervigilant hooks status`, which says what to add."
	hooked, err := hooks.Find(d.project.Root, d.project.Config.File)
	if errors.Is(err, git.ErrNotRepository) {
		return "none without a repository", nil
	} else if err != nil {
		return "", orCure(err, cure)
	}
	if !hooked.Installed() {
		return "not installed; `hypervigilant hooks install` has each commit reviewed", nil
	}
	status, err := hooked.Status(d.app.Ctx)
	if err != nil {
		return "", orCure(err, cure)
	}
	if !status.Fires() {
		return "", problem.New(cure, "installed, but git will not run them all")
	}
	if err := d.project.CheckTrust(); err != nil {
		return "", err
	}
	if err := checkHookProgram(hooked); err != nil {
		return "", caution{err}
	}
	return "installed in " + status.Dir, nil
}

func (d *doctor) checkDrive() (string, error) {
	kind := "local"
	if d.project.Network {
		kind = "network"
	}
	selected, err := engine.New(d.project, d.app.engineOptions(false)).CountSelected(d.app.Ctx)
	if err == nil && selected == 0 {
		err = caution{problem.New("If there should be some, look at include and exclude, and at `hypervigilant status`.",
			"no file is selected on this %s drive", kind)}
	}
	return kind + ", " + display.Count(selected, "file") + " selected", orCure(err, "Check that the drive is mounted and the folder readable.")
}

func (d *doctor) checkState() (string, error) {
	const cure = "Make the folder writable, free some space, or set state_dir to another folder."
	dir := d.project.StateDir
	st, err := d.project.ReadStore(d.app.Ctx)
	if err != nil {
		return "", orCure(err, cure)
	}
	defer st.Close()
	if err := tryWriting(dir); err != nil {
		return "", problem.New(cure, "the state folder cannot be written: %w", err)
	}
	if owner := store.Owner(dir); owner != "" {
		return dir + ", in use by " + owner, nil
	}
	return dir, nil
}

// tryWriting tries dir, or the folder in which it would be created, with a file that no watcher reports.
func tryWriting(dir string) error {
	probe, err := os.CreateTemp(dir, selection.TempPrefix+"*")
	if parent := filepath.Dir(dir); errors.Is(err, fs.ErrNotExist) && parent != dir {
		return tryWriting(parent)
	} else if err != nil {
		return err
	}
	_, err = probe.WriteString("probe")
	return errors.Join(err, probe.Close(), os.Remove(probe.Name()))
}
