package testscripts

import (
	"context"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"hypervigilant/internal/backend/runtime"
	"hypervigilant/internal/testkit/netdrive"
	"hypervigilant/internal/testkit/standin"
)

// patience is how long any wait may last, on a loaded machine.
var patience = flag.Duration("patience", time.Minute, "how long a script waits for a condition")

type worldKey struct{}

// world is what belongs to one script.
type world struct {
	*testscript.TestScript
	work, home  string
	brain       brain
	backend     string
	rig         *standin.Rig // the suite's, until the script asks for its own
	proxy       *standin.Proxy
	processes   map[string]*process
	drives      map[string]*netdrive.Drive // by mount point
	resumeDrive func()                     // nil unless one hangs
	requests    int                        // made of lsp and mcp
	documents   map[string]*document       // by file
}

func newWorld(env *testscript.Env) error {
	// Home lies outside the work folder, which is usually the one being watched.
	home, err := os.MkdirTemp(suite.dir, "home")
	if err != nil {
		return err
	}
	w := &world{work: env.WorkDir, home: home, backend: "remote", rig: suite.rig, processes: map[string]*process{},
		drives: map[string]*netdrive.Drive{}}
	agent, err := w.createAgent()
	if err != nil {
		return err
	}
	env.Values[worldKey{}] = w
	suite.worlds.Store(w.work, w)
	env.Defer(w.close)
	env.Vars = append(env.Vars,
		"PATH="+binDir()+string(os.PathListSeparator)+os.Getenv("PATH"),
		"HOME="+home, "TMPDIR="+home, "BIN="+binDir(),
		runtime.DirVariable+"="+suite.runtimeDir,
		"AGENT="+agent, "SERVER_URL="+w.rig.URL, "MODEL="+standin.Handle, "SMALL_MODEL="+standin.SmallHandle,
		"MODEL_URL="+suite.model.URL, "CLOUD_KEY="+standin.CloudKey, "GIT_CONFIG_NOSYSTEM=1",
		"DBUS_SESSION_BUS_ADDRESS=unix:path="+filepath.Join(home, "bus"), // never the desktop of whoever runs the tests
		"MCP_CLIENT="+os.Getenv("HYPERVIGILANT_TEST_MCP_CLIENT"),
		"GORACE=halt_on_error=1 atexit_sleep_ms=0")
	env.Vars = append(env.Vars, standin.Loopback(suite.cloud.URL)...)
	_ = os.Remove(filepath.Join(w.work, ".tmp"))
	const gitConfig = "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"
	return os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(gitConfig), 0o600)
}

func (w *world) close() {
	suite.worlds.Delete(w.work)
	w.brain.release()
	w.endProcesses()
	if w.proxy != nil {
		w.proxy.Close()
	}
	if w.rig != suite.rig {
		w.rig.Kill()
	}
}

func (w *world) createAgent() (id string, err error) {
	if w.backend == "cloud" {
		id = suite.cloud.CreateAgent("script")
	} else if id, err = w.rig.CreateAgent(context.Background(), "script"); err != nil {
		return "", err
	}
	suite.agents.Store(id, w)
	return id, nil
}

// need fails the script unless a command is well formed.
func (w *world) need(ok bool, usage string) {
	if !ok {
		w.Fatalf("usage: %s", usage)
	}
}

func (w *world) number(text string) int {
	n, err := strconv.Atoi(text)
	w.Check(err)
	return n
}

// pattern compiles a regular expression as the stdout command does.
func (w *world) pattern(expr string) *regexp.Regexp {
	re, err := regexp.Compile("(?m)" + expr)
	w.Check(err)
	return re
}

// options parses the flags that define declares, and returns the other arguments.
func (w *world) options(args []string, define func(*flag.FlagSet)) []string {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	define(flags)
	w.Check(flags.Parse(args))
	return flags.Args()
}

// until waits for look to succeed. On a failure it shows what look last saw.
func (w *world) until(look func() (seen string, ok bool)) {
	for deadline := time.Now().Add(*patience); ; time.Sleep(10 * time.Millisecond) {
		seen, ok := look()
		if ok {
			return
		}
		if time.Now().After(deadline) {
			w.logProcesses()
			w.Fatalf("gave up waiting after %s; there is:\n%s", *patience, seen)
		}
	}
}
