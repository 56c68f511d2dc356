package worktree

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"hypervigilant/internal/git"
	"hypervigilant/internal/problem"
)

// maxOwedMessage bounds the messages that pile up while a hook rejects every commit.
const maxOwedMessage = 8000

// Commit commits the named files of the project and nothing else, running the person's
// hooks. What it cannot commit now stays owed, and goes with the next commit. It returns
// the new commit, or "" if nothing differed.
func (w *Worktree) Commit(ctx context.Context, files []string, message string) (string, error) {
	if err := w.load(); err != nil {
		return "", err
	}
	if len(files) > 0 {
		if err := w.owe(files, message); err != nil {
			return "", err
		}
	}
	if len(w.Owed) == 0 {
		return "", nil
	}
	hash, err := w.commitOwed(ctx)
	if err != nil {
		return "", err
	}
	w.Owed, w.OwedMessage = nil, ""
	return hash, w.save()
}

// owe records files for the next commit.
func (w *Worktree) owe(files []string, message string) error {
	for _, name := range files {
		w.Owed = append(w.Owed, w.Prefix+name)
	}
	slices.Sort(w.Owed)
	w.Owed = slices.Compact(w.Owed)
	w.OwedMessage = strings.TrimSpace(fmt.Sprintf("%s\n\n%.*s", message, maxOwedMessage, w.OwedMessage))
	return w.save()
}

func (w *Worktree) commitOwed(ctx context.Context) (string, error) {
	repo, err := w.ready(ctx)
	if err != nil {
		return "", err
	}
	files, err := uncommitted(ctx, w.Top)
	files = slices.DeleteFunc(files, func(f file) bool { return !w.owes(f.path) })
	if err != nil || len(files) == 0 {
		return "", err
	}
	// Inside a hook, git's own idea of the author is the author of the commit that ran the hook.
	author, err := identity(ctx, w.Top)
	if err != nil {
		return "", err
	}
	if err := w.withInput(ctx, strings.Join(paths(files), "\x00"), "update-index", "--add", "--remove", "-z", "--stdin"); err != nil {
		return "", err
	}
	staged, err := git.Run(ctx, w.Top, "diff-index", "--cached", "--name-only", "-z", "HEAD", "--")
	var pathspec strings.Builder
	for _, name := range git.Split(staged) {
		if w.owes(name) {
			pathspec.WriteString(":(literal)" + name + "\x00")
		}
	}
	if err != nil || pathspec.Len() == 0 {
		return "", err
	}
	err = w.withInput(ctx, pathspec.String(), "commit", "--quiet", "--only", "--author="+author, "--cleanup=whitespace",
		"--message="+signed(w.OwedMessage), "--pathspec-from-file=-", "--pathspec-file-nul")
	if err != nil {
		return "", problem.New("The work stays in "+w.Top+" and goes with the next commit.", "the worktree's commit was rejected: %w", err)
	}
	return repo.Head(ctx)
}

func (w *Worktree) owes(path string) bool {
	_, found := slices.BinarySearch(w.Owed, path)
	return found
}

func signed(message string) string {
	return strings.ReplaceAll(message, "\x00", "") + "\n\n" + git.AgentTrailer
}

func (w *Worktree) withInput(ctx context.Context, input string, args ...string) error {
	cmd := git.Command(ctx, w.Top, args...)
	cmd.Stdin = strings.NewReader(input)
	_, err := git.Output(cmd)
	return err
}
