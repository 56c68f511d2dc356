package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"hypervigilant/internal/config"
	"hypervigilant/internal/git"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
)

// create makes a worktree, after every check. With no commit the person is to edit there, so it starts at HEAD, which must be clean.
func create(ctx context.Context, st *store.Store, source *git.Repo, cfg *config.Config, r Record, commit string) (w *Worktree, err error) {
	if commit == "" {
		commit, err = cleanHead(ctx, source, cfg)
	} else {
		commit, err = git.Line(ctx, source.Top, "rev-parse", "--verify", commit+"^{commit}")
	}
	if err == nil && cfg.Worktree.AutoCommit {
		_, err = identity(ctx, source.Top)
	}
	if err != nil {
		return nil, err
	}
	w = &Worktree{Record: r, store: st}
	if err := w.add(ctx, source, cfg, commit); err != nil {
		return nil, err
	}
	return w, w.makeRoot()
}

func cleanHead(ctx context.Context, source *git.Repo, cfg *config.Config) (string, error) {
	head, err := source.Head(ctx)
	if err != nil {
		return "", err
	}
	if head == "" {
		return "", problem.Setup("Make a first commit: a worktree starts from one.", "%s has no commit yet", source.Top)
	}
	if _, err := onBranch(ctx, source); err != nil {
		return "", err
	}
	files, err := uncommitted(ctx, source.Top)
	if err != nil {
		return "", err
	}
	files = slices.DeleteFunc(files, func(f file) bool { return isOurs(filepath.Join(source.Top, f.path), source.Root(), cfg) })
	if len(files) > 0 {
		return "", problem.New("Commit or stash them first: the worktree would start without them.",
			"the checkout has uncommitted changes: %s", some(paths(files)))
	}
	return head, nil
}

// isOurs reports the files that we read from the person's checkout, not from the worktree.
func isOurs(path, root string, cfg *config.Config) bool {
	name := filepath.Base(path)
	return name == config.FileName || name == config.LegacyFileName || path == filepath.Join(root, ".env") || sameFile(path, cfg.File)
}

func (w *Worktree) add(ctx context.Context, source *git.Repo, cfg *config.Config, commit string) error {
	w.Source, w.Prefix, w.Base = source.Top, source.Prefix, commit
	name := fmt.Sprintf("%s/%s-%s", cfg.Worktree.BranchPrefix, slug(cfg.Project), time.Now().UTC().Format("20060102T150405Z"))
	if _, err := git.Run(ctx, source.Top, "check-ref-format", "--branch", name); err != nil {
		return problem.Setup("Change branch_prefix under [worktree].", "%q cannot be the name of a branch", name)
	}
	if err := w.makeFolder(source, name); err != nil {
		return err
	}
	_, err := git.Run(ctx, source.Top, "worktree", "add", "--quiet", "--no-track", "-b", w.Branch, "--", w.Top, commit)
	if err == nil {
		err = w.save()
	}
	if err != nil {
		_ = w.remove(context.WithoutCancel(ctx)) // a failing post-checkout hook leaves both folder and branch
		return explainAdd(err)
	}
	return w.load()
}

// explainAdd knows a failed filter by the word "smudge", which is part of git's report.
func explainAdd(err error) error {
	if failed, ok := errors.AsType[*git.Error](err); ok && strings.Contains(failed.Stderr, "smudge") {
		return problem.Setup("Set enabled = false under [worktree], or make the filter work in a linked worktree: "+
			"git-crypt and the like look for their key in the checkout's own git folder.",
			"cannot create the worktree, because a git filter cannot decrypt or fetch its files there: %w", err)
	}
	return fmt.Errorf("cannot create the worktree: %w", err)
}

// makeFolder makes the worktree's empty folder, under a name that no other project has taken this second.
func (w *Worktree) makeFolder(source *git.Repo, name string) error {
	parent := filepath.Join(filepath.Dir(source.Top), ".hypervigilant-worktrees", filepath.Base(source.Top))
	err := os.MkdirAll(parent, 0o755)
	for n := 1; err == nil; n++ {
		if w.Branch = name; n > 1 {
			w.Branch = fmt.Sprintf("%s-%d", name, n)
		}
		w.Top = filepath.Join(parent, strings.ReplaceAll(w.Branch, "/", "-"))
		if err = os.Mkdir(w.Top, 0o755); err == nil {
			return nil
		} else if errors.Is(err, os.ErrExist) {
			err = nil
		}
	}
	return problem.New("Make the folder above the repository writable, or turn the worktree off.", "cannot create the worktree: %w", err)
}

func slug(project string) string {
	words := strings.FieldsFunc(strings.ToLower(project), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if len(words) == 0 {
		return "project"
	}
	return fmt.Sprintf("%.40s", strings.Join(words, "-"))
}
