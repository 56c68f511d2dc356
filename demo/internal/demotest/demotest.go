// Package demotest runs a demo as its own process, and checks that it leaves nothing behind.
package demotest

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"hypervigilant/internal/backend/runtime"
)

const (
	demoVariable = "HYPERVIGILANT_TEST_AS_DEMO"
	patience     = 2 * time.Minute
)

// Main is a demo's TestMain. It lets the test binary double as the demo.
func Main(m *testing.M, demo func()) {
	if os.Getenv(demoVariable) != "" {
		demo()
	}
	os.Exit(m.Run())
}

// Run is a demo that has been started.
type Run struct {
	Temp string // its temporary folder

	t    *testing.T
	root string
	cmd  *exec.Cmd
	done chan struct{}

	mu     sync.Mutex
	output bytes.Buffer
}

// Start runs the demo with no terminal, an empty home folder and no key. Each argument is a flag,
// or NAME=VALUE for the environment.
func Start(t *testing.T, args ...string) *Run {
	t.Helper()
	runtimeDir, err := runtime.Dir()
	Must(t, err)
	goCache, err := exec.Command("go", "env", "GOCACHE").Output()
	Must(t, err)
	root, err := filepath.EvalSymlinks(t.TempDir())
	Must(t, err)
	r := &Run{t: t, root: root, Temp: filepath.Join(root, "tmp"), done: make(chan struct{})}
	Must(t, os.Mkdir(r.Temp, 0o700))

	ctx, cancel := context.WithTimeout(context.Background(), patience)
	self, err := os.Executable()
	Must(t, err)
	r.cmd = exec.CommandContext(ctx, self)
	r.cmd.Env = append(os.Environ(), demoVariable+"=1", "TMPDIR="+r.Temp, "HOME="+filepath.Join(root, "home"), "XDG_CACHE_HOME=",
		runtime.DirVariable+"="+runtimeDir, "GOCACHE="+strings.TrimSpace(string(goCache)), "LETTA_API_KEY=")
	for _, arg := range args {
		if strings.HasPrefix(arg, "-") {
			r.cmd.Args = append(r.cmd.Args, arg)
		} else {
			r.cmd.Env = append(r.cmd.Env, arg)
		}
	}
	r.cmd.Dir, r.cmd.Stdout, r.cmd.Stderr, r.cmd.WaitDelay = root, r, r, patience/4
	r.cmd.Cancel = func() error { return r.cmd.Process.Signal(os.Interrupt) }
	Must(t, r.cmd.Start())
	go func() {
		defer close(r.done)
		_ = r.cmd.Wait() // Finish checks the exit code
	}()
	t.Cleanup(func() {
		cancel()
		<-r.done
		if t.Failed() {
			t.Logf("The demo printed:\n%s", r.Output())
		}
	})
	return r
}

// Write takes what the demo prints.
func (r *Run) Write(data []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.output.Write(data)
}

// Output is both streams so far.
func (r *Run) Output() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.output.String()
}

// Await waits for a pattern in the output, and returns its last group.
func (r *Run) Await(pattern string) string {
	r.t.Helper()
	var match []string
	Eventually(r.t, pattern, func() bool {
		match = regexp.MustCompile(pattern).FindStringSubmatch(r.Output())
		return match != nil
	})
	return match[len(match)-1]
}

// Interrupt is Ctrl-C.
func (r *Run) Interrupt() { r.Signal(os.Interrupt) }

// Signal sends the demo a signal.
func (r *Run) Signal(signal os.Signal) { Must(r.t, r.cmd.Process.Signal(signal)) }

// Ends waits for an exit code, and for the end of every process that the demo started.
// The patterns must match the output in their order.
func (r *Run) Ends(code int, patterns ...string) {
	r.t.Helper()
	<-r.done
	if got := r.cmd.ProcessState.ExitCode(); got != code {
		r.t.Fatalf("exit code %d, want %d", got, code)
	}
	rest := r.Output()
	for _, pattern := range patterns {
		at := regexp.MustCompile("(?m)" + pattern).FindStringIndex(rest)
		if at == nil {
			r.t.Fatalf("nothing matches %q after the patterns before it", pattern)
		}
		rest = rest[at[1]:]
	}
	Eventually(r.t, "the end of the demo's processes", r.isAlone)
}

// Finish is Ends for a demo that keeps no files.
func (r *Run) Finish(code int, patterns ...string) {
	r.t.Helper()
	r.Ends(code, patterns...)
	if left, err := os.ReadDir(r.Temp); len(left) > 0 || err != nil {
		r.t.Errorf("left in the temporary folder: %v %v", left, err)
	}
}

// isAlone looks for processes that work in the test's folder. Only Linux tells.
func (r *Run) isAlone() bool {
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	for _, link := range links {
		if dir, _ := os.Readlink(link); strings.HasPrefix(dir, r.root) {
			return false
		}
	}
	return true
}

// Eventually waits for a condition.
func Eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience / 2); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// Must ends the test at an error.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
