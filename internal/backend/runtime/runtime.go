// Package runtime installs, finds and runs Letta Code, the program that is the App Server.
package runtime

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"hypervigilant/internal/problem"
)

const (
	// Version is the release of Letta Code that Install fetches.
	Version = "0.34.98"
	// DirVariable names the environment variable that moves the runtime out of the user's cache.
	DirVariable = "HYPERVIGILANT_RUNTIME_DIR"

	script = "node_modules/@letta-ai/letta-code/letta.js"
	// interpreterFile holds the path of Bun within an installation. The first release could put the system's Node there.
	interpreterFile = "interpreter"
)

// Runtime is a Letta Code that can be run.
type Runtime struct {
	Program     string // letta.js, or the letta command
	Interpreter string // empty for the letta command
	Dir         string // of the installation; empty for the letta command
}

// Dir is the folder that holds installations.
func Dir() (string, error) {
	if dir := os.Getenv(DirVariable); dir != "" {
		return filepath.Abs(dir)
	}
	return cacheDir("runtime")
}

func cacheDir(name string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", problem.Setup("Set HOME.", "there is no cache folder for the Letta runtime: %w", err)
	}
	return filepath.Join(cache, "hypervigilant", name), nil
}

func installDir() (string, error) {
	dir, err := Dir()
	return filepath.Join(dir, "letta-code-"+Version), err
}

// Find returns the runtime that Install made, else the letta command on PATH. It runs nothing.
func Find() (Runtime, error) {
	if dir, err := installDir(); err == nil {
		if r, ok := installed(dir); ok {
			return r, nil
		}
	}
	if program, err := exec.LookPath("letta"); err == nil {
		return Runtime{Program: program}, nil
	}
	return Runtime{}, problem.Setup("Run `hypervigilant runtime install`.", "the Letta runtime is not installed")
}

func installed(dir string) (Runtime, bool) {
	interpreter, err := os.ReadFile(filepath.Join(dir, interpreterFile))
	r := Runtime{Program: filepath.Join(dir, script), Interpreter: string(interpreter), Dir: dir}
	if !filepath.IsAbs(r.Interpreter) {
		r.Interpreter = filepath.Join(dir, r.Interpreter)
	}
	return r, err == nil && exists(r.Program) && exists(r.Interpreter)
}

// HasBun reports a runtime that runs on the tested Bun, which no upgrade of other software can take away.
func (r Runtime) HasBun() bool {
	return r.Dir != "" && strings.HasPrefix(r.Interpreter, r.Dir+string(filepath.Separator))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Command prepares a run of letta in the environment env, with telemetry off unless env says otherwise.
func (r Runtime) Command(ctx context.Context, env []string, args ...string) *exec.Cmd {
	defaults := []string{"DO_NOT_TRACK=1", "LETTA_CODE_TELEM=0", "DISABLE_AUTOUPDATER=1"}
	defaults = append(defaults, patientProviders...)
	argv := append([]string{r.Program}, args...)
	if r.Interpreter != "" {
		argv = append([]string{r.Interpreter}, argv...)
		defaults = append(defaults, "BUN_RUNTIME_TRANSPILER_CACHE_PATH="+filepath.Join(r.Dir, "cache"))
	}
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Env = slices.Concat(defaults, env, noProxy(env)) // the last value of a name wins
	cmd.Dir = filepath.Dir(r.Program)                    // never the checkout, whose .env and bunfig.toml Bun would load
	return cmd
}

// Release runs the runtime to ask for its version.
func (r Runtime) Release(ctx context.Context) (string, error) {
	out, err := r.Command(ctx, inherited(false), "--version").CombinedOutput()
	if err != nil {
		return "", problem.New("Run `hypervigilant runtime install`.", "%s does not run: %w", r.Program, withOutput(err, out))
	}
	release, _, _ := strings.Cut(strings.TrimSpace(string(out)), " ")
	return release, nil
}

// Untested says how a runtime of that release differs from the tested one, or is nil.
func (r Runtime) Untested(release string) error {
	const cure = "Run `hypervigilant runtime install`."
	switch {
	case release != Version:
		return problem.New(cure, "%s is Letta Code %s, and Hypervigilant is tested with %s", r.Program, release, Version)
	case r.Dir != "" && !r.HasBun():
		return problem.New(cure, "the runtime depends on %s, which is untested and which an upgrade may remove", r.Interpreter)
	}
	return nil
}

// Connect prepares the command that adds a model provider to the local agent store.
func (r Runtime) Connect(ctx context.Context, store string, args ...string) *exec.Cmd {
	env := append(inherited(true), StoreVariable+"="+store)
	return r.Command(ctx, env, append([]string{"--backend", "local", "connect"}, args...)...)
}

// withOutput adds the end of what a program printed to its failure.
func withOutput(err error, output []byte) error {
	const keep = 600
	text := strings.Join(strings.Fields(string(output[max(0, len(output)-keep):])), " ")
	if text == "" {
		return err
	}
	return fmt.Errorf("%w: %s", err, text)
}
