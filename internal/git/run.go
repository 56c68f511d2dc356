// Package git runs the git program, the same way wherever we were started from.
//
// Command prepares every run: it drops the variables that a hook inherits, takes no optional
// lock and never prompts. Run and Line are its short forms. Find locates a folder's checkout,
// and the Repo that it returns says what is checked out and what git is in the middle of.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"hypervigilant/internal/problem"
	"hypervigilant/internal/process"
)

// SkipVariable keeps a commit from being queued by our hooks, when it is set to 1.
const SkipVariable = "HYPERVIGILANT_SKIP"

// AgentTrailer ends the message of each commit that we make, so that our hooks know it after any rebase.
const AgentTrailer = "Generated-by: Hypervigilant"

// ReflogAction starts the reflog's entries for our own moves of the worktree.
const ReflogAction = "hypervigilant"

// ErrNoGit means that the git program is not installed.
var ErrNoGit = problem.Setup("Install git, or add its folder to PATH.", "the git program was not found")

// inherited is what a hook's environment says about the command that ran it.
// Passed on, it would point our commands at the person's repository and index.
var inherited = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE",
	"GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_CONFIG", "GIT_CONFIG_PARAMETERS", "GIT_REFLOG_ACTION",
	"GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE", "GIT_EXTERNAL_DIFF", "GIT_DIFF_OPTS",
	"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
}

// OutsideHook removes those variables from an environment.
func OutsideHook(environment []string) []string {
	return slices.DeleteFunc(environment, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(inherited, name)
	})
}

// takeLiteralPaths lists the commands to which we give file names. The setting
// is not for all: check-ignore refuses it, and commit would hand it to hooks.
var takeLiteralPaths = []string{"ls-files", "ls-tree", "status", "diff", "diff-tree", "diff-index", "diff-files", "log"}

// Command prepares git to run in dir. It takes no optional lock and asks no questions.
func Command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = dir
	cmd.Env = append(OutsideHook(cmd.Environ()), "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "GIT_EDITOR=:", SkipVariable+"=1")
	if slices.Contains(takeLiteralPaths, verb(args)) {
		cmd.Env = append(cmd.Env, "GIT_LITERAL_PATHSPECS=1")
	}
	// Asked to stop, git removes its lock files; killed, it would leave them.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 2 * time.Second
	process.NoWindow(cmd)
	return cmd
}

// Run runs git in dir and returns its standard output, also when it fails.
func Run(ctx context.Context, dir string, args ...string) ([]byte, error) {
	return Output(Command(ctx, dir, args...))
}

// Line is Run for a command that prints one line.
func Line(ctx context.Context, dir string, args ...string) (string, error) {
	out, err := Run(ctx, dir, args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

// Output runs a Command that needed more preparation, such as an input.
func Output(cmd *exec.Cmd) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay): // a hook may leave a process that holds our pipes
		return stdout.Bytes(), nil
	case errors.Is(err, exec.ErrNotFound):
		return nil, ErrNoGit
	}
	return stdout.Bytes(), &Error{Verb: verb(cmd.Args[1:]), Stderr: strings.TrimSpace(stderr.String()), Err: err}
}

// Error is a failed run of git.
type Error struct {
	Verb   string
	Stderr string
	Err    error
}

func (e *Error) Unwrap() error { return e.Err }

func (e *Error) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("git %s: %v", e.Verb, e.Err)
	}
	return fmt.Sprintf("git %s: %s", e.Verb, strings.TrimPrefix(e.Stderr, "fatal: "))
}

// IsNo reports exit status 1, with which many git commands answer "no".
func IsNo(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}

// Split separates the fields that a command printed under -z.
func Split(out []byte) []string {
	if len(out) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
}

// verb finds the subcommand behind git's own options.
func verb(args []string) string {
	for len(args) > 1 && strings.HasPrefix(args[0], "-") {
		if slices.Contains([]string{"-c", "-C", "--git-dir", "--work-tree", "--namespace", "--config-env"}, args[0]) {
			args = args[1:] // its value follows
		}
		args = args[1:]
	}
	if len(args) == 0 {
		return ""
	}
	return args[0]
}

// IsHash reports whether s is a full object name, SHA-1 or SHA-256.
func IsHash(s string) bool {
	return (len(s) == 40 || len(s) == 64) && strings.Trim(s, "0123456789abcdef") == ""
}
