package runtime

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	goruntime "runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"hypervigilant/internal/problem"
)

const (
	bunVersion = "1.4.4"
	lockRetry  = 20 * time.Millisecond
)

// Install fetches the pinned Letta Code and Bun with npm, unless they are there. Others never see half of one.
// It calls fetching before the slow part.
func Install(ctx context.Context, fetching func(packages []string)) (Runtime, error) {
	dir, err := installDir()
	if err != nil {
		return Runtime{}, err
	}
	if r, ok := installed(dir); ok && r.HasBun() {
		return r, nil
	}
	unlock, err := lock(ctx, dir+".lock")
	if err != nil {
		return Runtime{}, problem.New("Set "+DirVariable+" to a folder that you can write to.", "cannot install the Letta runtime: %w", err)
	}
	defer unlock()
	if r, ok := installed(dir); ok && r.HasBun() {
		return r, nil
	}

	partial := dir + ".partial"
	defer os.RemoveAll(partial)
	if err := fetch(ctx, partial, fetching); err != nil {
		return Runtime{}, err
	}
	if err := os.RemoveAll(dir); err != nil {
		return Runtime{}, err
	}
	if err := os.Rename(partial, dir); err != nil {
		return Runtime{}, err
	}
	r, _ := installed(dir)
	return r, nil
}

// fetch fills dir with a runtime, and sees that it runs.
func fetch(ctx context.Context, dir string, fetching func([]string)) error {
	npm, err := exec.LookPath("npm")
	if err != nil {
		return problem.Setup("Install Node.js, which brings npm.", "npm is needed to install the Letta runtime, and is not on PATH")
	}
	bun, interpreter := bunPackage(goruntime.GOOS, goruntime.GOARCH, usesMusl())
	packages := []string{"@letta-ai/letta-code@" + Version, bun + "@" + bunVersion}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	fetching(packages)
	// No argument may hold a space: Windows then fails to run an npm.cmd whose own path has one (golang/go#17149).
	args := []string{"install", "--prefix", ".", "--ignore-scripts", "--no-audit", "--no-fund", "--save-exact", "--loglevel=error"}
	cmd := exec.CommandContext(ctx, npm, append(args, packages...)...)
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	if out, err := cmd.CombinedOutput(); err != nil {
		return problem.New("Check the network and npm's registry setting.", "npm could not fetch the Letta runtime: %w", withOutput(err, out))
	}
	if err := os.WriteFile(filepath.Join(dir, interpreterFile), []byte(interpreter), 0o600); err != nil {
		return err
	}
	r, _ := installed(dir)
	_, err = r.Release(ctx)
	return err
}

// bunPackage names the package in which Bun's makers publish it, and the program inside.
func bunPackage(goos, goarch string, musl bool) (name, program string) {
	name = "@oven/bun-" + goos + "-" + strings.NewReplacer("amd64", "x64", "arm64", "aarch64").Replace(goarch)
	if musl {
		name += "-musl"
	}
	if goarch == "amd64" {
		name += "-baseline" // runs without AVX2 too
	}
	program = "node_modules/" + name + "/bin/bun"
	if goos == "windows" {
		program += ".exe"
	}
	return name, program
}

func usesMusl() bool { return exists("/etc/alpine-release") }

// lock takes a lock that dies with this process.
func lock(ctx context.Context, path string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file := flock.New(path)
	if _, err := file.TryLockContext(ctx, lockRetry); err != nil {
		return nil, err
	}
	return func() { _ = file.Unlock() }, nil
}
