package hooks

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"hypervigilant/internal/testkit/gittest"
)

// install makes the hooks start a program that does nothing, so that the queue stays.
func install(t *testing.T, r gittest.Repo, configFile string) (*Project, Status) {
	t.Helper()
	p, err := Find(r.Dir, configFile)
	r.Must(err)
	program, err := exec.LookPath("true")
	r.Must(err)
	status, err := p.Install(t.Context(), program)
	r.Must(err)
	return p, status
}

func queued(r gittest.Repo, p *Project) string {
	entries, err := p.Pending()
	r.Must(err)
	var lines []string
	for _, e := range entries {
		lines = append(lines, fmt.Sprintf("%s %s on %s", e.Kind, r.Git("log", "-1", "--format=%s", e.Commit), e.Branch))
	}
	return strings.Join(lines, "; ")
}

// listing is every name, mode, link and byte that has to do with hooks.
func listing(r gittest.Repo) string {
	var text strings.Builder
	r.Must(filepath.WalkDir(r.Path(".git"), func(path string, entry fs.DirEntry, err error) error {
		if name, _ := within(r.Dir, path); err != nil || !strings.Contains(name, "hook") && !strings.Contains(name, home) {
			return err
		}
		info, err := entry.Info()
		data, _ := os.ReadFile(path)
		target, _ := os.Readlink(path)
		fmt.Fprintf(&text, "%s %v %s %x\n", path, info.Mode(), target, data)
		return err
	}))
	return text.String()
}

func TestHooksThatWereThereRunOnceAndComeBack(t *testing.T) {
	const body = `echo "${0##*/} $* $(wc -l | tr -d ' ')" >>.git/ran` + "\nexit 7\n"
	const ran = "post-rewrite amend 1\n"
	for name, c := range map[string]struct {
		prepare func(r gittest.Repo)
		want    string
	}{
		"none":  {func(gittest.Repo) {}, ""},
		"shell": {func(r gittest.Repo) { r.Write(".git/hooks/post-rewrite", "#!/usr/bin/env sh\nset -eu\n"+body) }, ran},
		"no shebang": {func(r gittest.Repo) {
			r.Must(os.WriteFile(r.Path(".git/hooks/post-rewrite"), []byte(body), 0o700))
		}, ran},
		"not executable": {func(r gittest.Repo) {
			r.Must(os.WriteFile(r.Path(".git/hooks/post-rewrite"), []byte("#!/bin/sh\n"+body), 0o644))
		}, ""},
		"link out of the folder": {func(r gittest.Repo) {
			r.Write("scripts/hook", "#!/bin/sh\n"+body)
			r.Must(os.Symlink("../../scripts/hook", r.Path(".git/hooks/post-rewrite")))
		}, ran},
		"link to a dispatcher that looks beside itself": {func(r gittest.Repo) {
			r.Write(".git/hooks/dispatch", "#!/bin/sh\n. \"$0.d/part\"\n", ".git/hooks/post-rewrite.d/part", body)
			r.Must(os.Symlink("dispatch", r.Path(".git/hooks/post-rewrite")))
		}, ran},
		"link to another of the three, which is moved": {func(r gittest.Repo) {
			r.Must(os.WriteFile(r.Path(".git/hooks/post-merge"), []byte(body), 0o700))
			r.Must(os.Symlink("post-merge", r.Path(".git/hooks/post-rewrite")))
		}, ran},
		"link to another of the three": {func(r gittest.Repo) {
			r.Write(".git/hooks/post-merge", "#!/bin/sh\n"+body)
			r.Must(os.Symlink("post-merge", r.Path(".git/hooks/post-rewrite")))
		}, ran},
	} {
		t.Run(name, func(t *testing.T) {
			r := gittest.New(t)
			r.Commit("first")
			c.prepare(r)
			before := listing(r)
			install(t, r, "")
			p, status := install(t, r, "")
			r.Git("commit", "--amend", "--allow-empty", "-m", "amended")
			r.Expect(fmt.Sprint(status.Fires(), " ", queued(r, p)), "true commit amended on main; amend amended on main")
			r.Expect(r.Read(".git/ran"), c.want)
			if c.want != "" {
				hook := exec.CommandContext(t.Context(), "sh", "-c", ".git/hooks/post-rewrite")
				hook.Dir = r.Dir
				r.Expect(fmt.Sprint(hook.Run()), "exit status 7")
			}
			_, err := p.Uninstall(t.Context())
			r.Must(err)
			r.Expect(listing(r), before)
		})
	}
}

func TestUninstallKeepsWhatThePersonAdded(t *testing.T) {
	r := gittest.New(t)
	p, _ := install(t, r, "")
	r.Write(".git/hooks/post-commit", r.Read(".git/hooks/post-commit")+"echo mine\n")
	_, err := p.Uninstall(t.Context())
	r.Must(err)
	r.Expect(r.Read(".git/hooks/post-commit"), newHook+"echo mine\n")
}

func TestEachProjectAndCheckoutHasItsOwnQueue(t *testing.T) {
	r := gittest.New(t)
	r.Commit("first", "it's here/a.md", "a")
	r.Git("worktree", "add", "../linked")
	top, _ := install(t, r, "")
	sub, _ := install(t, r.At("it's here"), "")
	second, _ := install(t, r, r.Path("second.toml"))
	linked, _ := install(t, r.At("../linked"), "")
	r.Commit("here")
	r.At("../linked").Commit("there")
	r.Expect(queued(r, linked), "commit there on linked")
	for i, p := range []*Project{top, sub, second} {
		r.Expect(queued(r, p), "commit here on main")
		others, err := p.Uninstall(t.Context())
		r.Must(err)
		r.Expect(fmt.Sprint(others), fmt.Sprint(3-i))
	}
	r.At("../linked").Commit("again")
	r.Expect(queued(r, linked), "commit there on linked; commit again on linked")
}

func TestTheQueueKeepsItsOrderPastTen(t *testing.T) {
	r := gittest.New(t)
	p, _ := install(t, r, "")
	var want []string
	for i := range 12 {
		r.Commit(fmt.Sprint(i))
		want = append(want, fmt.Sprintf("commit %d on main", i))
	}
	r.Expect(queued(r, p), strings.Join(want, "; "))
}

func TestTheNoticeIsOneLineOfText(t *testing.T) {
	r := gittest.New(t)
	r.Commit("first")
	p, _ := install(t, r, "")
	r.Must(p.SetNotice("$(touch x) %s\n\x1b[2J"))
	r.Expect(r.Git("commit", "--quiet", "--amend", "--allow-empty", "-m", "again"), `hypervigilant: $(touch x) %s\n\x1b[2J`)
	r.Must(p.SetNotice(""))
	r.Expect(r.Git("commit", "--quiet", "--allow-empty", "-m", "quiet"), "")
}

func FuzzHookFile(f *testing.F) {
	for _, seed := range []string{"", "#!/bin/sh\nexit 0", "#!/usr/bin/env python3\n", "#! /bin/bash -e\r\n", "#!/bin/sh", "#!\n", "\x7fELF\x00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "hypervigilant") {
			return // a part of our own hook
		}
		dir := folder(filepath.Join(t.TempDir(), "hooks"))
		path := dir.path(names[0])
		if err := os.Mkdir(string(dir), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := replace(path, text, 0o750); err != nil {
			t.Fatal(err)
		}
		for range 2 {
			if err := dir.install(); err != nil || strings.Count(runnable(path), mention) != 1 {
				t.Fatalf("installed as %q: %v", runnable(path), err)
			}
		}
		err := dir.uninstall()
		if left, _ := os.ReadDir(string(dir)); err != nil || runnable(path) != text || len(left) != 1 || exists(dir.saved("")) {
			t.Fatalf("restored as %q beside %v: %v", runnable(path), left, err)
		}
	})
}
