//go:build unix

package runtime

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestNodeSuffices(t *testing.T) {
	for version, want := range map[string]bool{"v20.20.2": false, "v22.18.9": false, "v22.19.0": true, "v24.0.0": true, "": false} {
		if got := nodeSuffices(version); got != want {
			t.Errorf("%q: got %t", version, got)
		}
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

// The npm here is a stand-in that counts its runs. The real one is run by `make test` itself.
func TestInstallsOnceForAllWhoAsk(t *testing.T) {
	bin := t.TempDir()
	for name, text := range map[string]string{
		"node": `case $1 in -p) echo "v24.1.0 $0";; *) echo "` + Version + ` (Letta Code)";; esac`,
		"npm":  `echo "$@" >>"$0.log"; mkdir -p ` + filepath.Dir(script) + `; touch ` + script,
	} {
		check(t, os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+text), 0o700))
	}
	t.Setenv("PATH", bin+":/usr/bin:/bin")
	t.Setenv(DirVariable, t.TempDir())

	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			if r, err := Install(t.Context(), func([]string) {}); err != nil || r.Interpreter != filepath.Join(bin, "node") {
				t.Errorf("got %+v, %v", r, err)
			}
		})
	}
	all.Wait()
	log, err := os.ReadFile(filepath.Join(bin, "npm.log"))
	check(t, err)
	if runs := string(log); strings.Count(runs, "\n") != 1 || !strings.Contains(runs, "--ignore-scripts") || strings.Contains(runs, "@oven") {
		t.Errorf("npm ran as:\n%s", runs)
	}

	check(t, os.Remove(filepath.Join(bin, "node")))
	if r, _ := Find(); r.Dir != "" {
		t.Error("a runtime whose Node is gone counts as installed")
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
