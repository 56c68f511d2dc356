//go:build unix

package runtime

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	goruntime "runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestLoopbackIsKeptFromProxies(t *testing.T) {
	got := noProxy([]string{"HTTP_PROXY=x", "no_proxy=.corp.invalid"})
	if len(got) != 2 || !strings.HasPrefix(got[0], "NO_PROXY=localhost,127.0.0.1,") || !strings.HasSuffix(got[1], ",.corp.invalid") {
		t.Errorf("got %v", got)
	}
	if got := noProxy([]string{"NO_PROXY=*"}); got != nil {
		t.Errorf("a star became %v", got)
	}
}

func TestBunPackage(t *testing.T) {
	for _, c := range []struct {
		goos, goarch string
		musl         bool
		want         string
	}{
		{"linux", "amd64", true, "@oven/bun-linux-x64-musl-baseline/bin/bun"},
		{"darwin", "arm64", false, "@oven/bun-darwin-aarch64/bin/bun"},
		{"windows", "amd64", false, "@oven/bun-windows-x64-baseline/bin/bun.exe"},
	} {
		if _, program := bunPackage(c.goos, c.goarch, c.musl); program != "node_modules/"+c.want {
			t.Errorf("got %s, want %s", program, c.want)
		}
	}
}

func TestOnlyWhatIsNeededIsInherited(t *testing.T) {
	for _, name := range []string{"https_proxy", "OPENAI_API_KEY", "LETTA_API_KEY", "GITHUB_TOKEN", "GIT_DIR", "NODE_OPTIONS", "LETTA_CONFIG_DIR"} {
		t.Setenv(name, "marked")
	}
	for providers, want := range map[bool]string{false: "https_proxy=marked", true: "OPENAI_API_KEY=marked https_proxy=marked"} {
		env := slices.DeleteFunc(inherited(providers), func(entry string) bool { return !strings.HasSuffix(entry, "=marked") })
		if slices.Sort(env); strings.Join(env, " ") != want {
			t.Errorf("with providers %t: got %v", providers, env)
		}
	}
}

// fakeNpm puts a recent Node on PATH, and an npm that logs its runs. The real npm is run by `make test` itself.
func fakeNpm(t *testing.T) (bin string) {
	bin = t.TempDir()
	_, bun := bunPackage(goruntime.GOOS, goruntime.GOARCH, usesMusl())
	for name, text := range map[string]string{
		"node": `echo "` + Version + ` (Letta Code)"`,
		"npm": `echo "$@" >>"$0.log"; mkdir -p ` + filepath.Dir(script) + ` ` + filepath.Dir(bun) + `; touch ` + script +
			`; cp "${0%/*}/node" ` + bun,
	} {
		check(t, os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+text), 0o700))
	}
	t.Setenv("PATH", bin+":/usr/bin:/bin")
	t.Setenv(DirVariable, filepath.Join(t.TempDir(), "First Last"))
	return bin
}

func TestInstallsOnceForAllWhoAsk(t *testing.T) {
	bin := fakeNpm(t)
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			if r, err := Install(t.Context(), func([]string) {}); err != nil || !r.HasBun() {
				t.Errorf("got %+v, %v", r, err)
			}
		})
	}
	all.Wait()
	log, err := os.ReadFile(filepath.Join(bin, "npm.log"))
	check(t, err)
	if runs := string(log); strings.Count(runs, "\n") != 1 || strings.Contains(runs, "First Last") ||
		!strings.Contains(runs, "--ignore-scripts") || !strings.Contains(runs, "@"+bunVersion) {
		t.Errorf("npm ran as:\n%s", runs)
	}

	check(t, os.RemoveAll(bin))
	if r, err := Find(); !r.HasBun() {
		t.Errorf("without Node: %+v, %v", r, err)
	}
}

func TestAnInstallationOnNodeWorksUntilItGetsBun(t *testing.T) {
	node := filepath.Join(fakeNpm(t), "node")
	r, err := Install(t.Context(), func([]string) {})
	check(t, err)
	check(t, os.WriteFile(filepath.Join(r.Dir, interpreterFile), []byte(node), 0o600))
	if r, err := Find(); r.Interpreter != node || r.HasBun() {
		t.Errorf("found %+v, %v", r, err)
	}
	if r, err := Install(t.Context(), func([]string) {}); !r.HasBun() {
		t.Errorf("installed %+v, %v", r, err)
	}
}

func TestOnlyAbandonedFoldersAreCleared(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", "")
	var dirs []privateDir
	for range 3 {
		if len(dirs) == 2 {
			check(t, dirs[0].owner.Unlock())
		}
		d, err := newPrivateDir(t.Context())
		check(t, err)
		defer d.remove()
		dirs = append(dirs, d)
	}
	if exists(dirs[0].path) || !exists(dirs[1].work()) {
		t.Errorf("abandoned is there: %t; owned is there: %t", exists(dirs[0].path), exists(dirs[1].work()))
	}
}

func TestFailedStartSaysWhy(t *testing.T) {
	_, err := Listen(t.Context(), exec.CommandContext(t.Context(), "sh", "-c", "echo no port is free >&2; exit 3"))
	if err == nil || err.Error() != "exit status 3: no port is free" {
		t.Errorf("got %v", err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	silent := exec.CommandContext(t.Context(), "sleep", "600")
	if _, err := Listen(ctx, silent); !errors.Is(err, context.DeadlineExceeded) || silent.ProcessState == nil {
		t.Errorf("got %v, with the process in state %v", err, silent.ProcessState)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
