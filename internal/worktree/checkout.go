package worktree

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"hypervigilant/internal/git"
	"hypervigilant/internal/problem"
)

// onBranch returns the branch of a checkout that is at rest.
func onBranch(ctx context.Context, repo *git.Repo) (string, error) {
	if operation := repo.Operation(); operation != "" {
		return "", problem.New("Finish or abort it first.", "a %s is under way in %s", operation, repo.Top)
	}
	branch, err := repo.Branch(ctx)
	if err == nil && branch == "" {
		err = problem.New("Switch to a branch first, with `git switch`.", "HEAD is detached in %s", repo.Top)
	}
	return branch, err
}

// file is a line of git status.
type file struct {
	code string // two letters: the index, then the working tree
	path string // from the checkout's top
}

// uncommitted lists what differs from HEAD in the checkout at top.
func uncommitted(ctx context.Context, top string, options ...string) ([]file, error) {
	args := append([]string{"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none"}, options...)
	out, err := git.Run(ctx, top, args...)
	var files []file
	for _, line := range git.Split(out) {
		files = append(files, file{code: line[:2], path: line[3:]})
	}
	return files, err
}

func paths(files []file) []string {
	names := make([]string, len(files))
	for i, f := range files {
		names[i] = f.path
	}
	return names
}

// some names the first few of many.
func some(names []string) string {
	const shown = 20
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

// identity is the person as git would name them in a commit.
func identity(ctx context.Context, dir string) (string, error) {
	ident, err := git.Line(ctx, dir, "var", "GIT_COMMITTER_IDENT")
	if _, failed := errors.AsType[*git.Error](err); failed && ctx.Err() == nil {
		return "", problem.Setup("Set them with `git config user.name NAME` and `git config user.email ADDRESS`.",
			"git has no name and e-mail address to commit with")
	}
	return ident[:strings.LastIndex(ident, ">")+1], err
}
