// Package gittest makes real repositories for tests.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Repo is a checkout in a temporary folder.
type Repo struct {
	Dir string
	t   testing.TB
}

// New runs `git init` with args, and shields the test from the person's git settings.
func New(t testing.TB, args ...string) Repo {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	r := Repo{Dir: home, t: t}
	r.Write("gitconfig", "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n[maintenance]\nauto = false\n")
	t.Setenv("GIT_CONFIG_GLOBAL", r.Path("gitconfig"))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	r.Git(append([]string{"init", "repo"}, args...)...)
	return r.At("repo")
}

// At is another folder, relative to this one.
func (r Repo) At(name string) Repo { return Repo{Dir: r.Path(name), t: r.t} }

// Path is the absolute path of a file.
func (r Repo) Path(name string) string { return filepath.Join(r.Dir, name) }

// Try runs git as a person would, hooks and all, and returns all that it printed.
func (r Repo) Try(input string, args ...string) (string, error) {
	cmd := exec.CommandContext(r.t.Context(), "git", args...)
	cmd.Dir, cmd.Stdin = r.Dir, strings.NewReader(input)
	cmd.Env = append(cmd.Environ(), "GIT_EDITOR=:")
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

// Git is Try for a command that must succeed.
func (r Repo) Git(args ...string) string {
	r.t.Helper()
	out, err := r.Try("", args...)
	if err != nil {
		r.t.Fatalf("git %q: %v\n%s", args, err, out)
	}
	return out
}

// Write creates or replaces files, given as pairs of name and text. A script is made executable.
func (r Repo) Write(files ...string) {
	r.t.Helper()
	for i := 0; i < len(files); i += 2 {
		path, text, mode := r.Path(files[i]), files[i+1], os.FileMode(0o644)
		if strings.HasPrefix(text, "#!") {
			mode = 0o755
		}
		r.Must(os.MkdirAll(filepath.Dir(path), 0o755))
		r.Must(os.WriteFile(path, []byte(text), mode))
	}
}

// Read returns a file's text, or "" if it is not there.
func (r Repo) Read(name string) string {
	text, _ := os.ReadFile(r.Path(name))
	return string(text)
}

// Commit writes files as Write does, commits everything and returns the hash.
func (r Repo) Commit(message string, files ...string) string {
	r.t.Helper()
	r.Write(files...)
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message", message)
	return r.Git("rev-parse", "HEAD")
}

// Must ends the test at an error.
func (r Repo) Must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// Expect compares two texts.
func (r Repo) Expect(got, want string) {
	r.t.Helper()
	if got != want {
		r.t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
