// Package testscripts drives the built command against the real App Server. README.md lists what scripts can say.
package testscripts

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"hypervigilant/internal/backend/runtime"
	"hypervigilant/internal/testkit/standin"
)

// suite is what all scripts share. They are kept apart by an agent each.
var suite struct {
	dir        string
	runtimeDir string
	model      *standin.Model
	cloud      *standin.Cloud
	rig        *standin.Rig
	worlds     sync.Map // *world, by its work folder
	agents     sync.Map // *world, by agent id
}

// command is a script command that needs the script's world.
type command func(w *world, neg bool, args []string)

// commands is filled by the init function of each file.
var commands = map[string]command{}

// These are set under the build tags of their names.
var full, race bool

func TestMain(m *testing.M) {
	// Scripts mostly wait, so more can run than there are cores.
	parallel := flag.Lookup("test.parallel").Value
	if cores, _ := strconv.Atoi(parallel.String()); cores < 4 {
		_ = parallel.Set("4")
	}
	stop, err := startSuite()
	code := 1
	if err != nil {
		fmt.Fprintln(os.Stderr, "cannot set up the scripts (is the runtime installed? `make test` sees to it):", err)
	} else {
		code = m.Run()
	}
	stop()
	os.Exit(code)
}

func startSuite() (stop func(), err error) {
	stop = func() {
		if suite.rig != nil {
			suite.rig.Kill()
		}
		_ = os.RemoveAll(suite.dir)
	}
	if suite.dir, err = os.MkdirTemp("", "hypervigilant-scripts"); err != nil {
		return stop, err
	}
	if suite.runtimeDir, err = runtime.Dir(); err != nil {
		return stop, err
	}
	ctx := context.Background()
	build := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-race="+strconv.FormatBool(race), "-o", binDir()+"/", "../cmd/hypervigilant")
	if out, err := build.CombinedOutput(); err != nil {
		return stop, fmt.Errorf("go build: %w\n%s", err, out)
	}
	suite.model = standin.NewModel(answer)
	suite.model.StopRecording()
	suite.cloud = standin.NewCloud(suite.model)
	suite.rig, err = standin.StartRig(ctx, filepath.Join(suite.dir, "server"), suite.model)
	return stop, err
}

func binDir() string { return filepath.Join(suite.dir, "bin") }

func TestScripts(t *testing.T) {
	cmds := map[string]func(*testscript.TestScript, bool, []string){}
	for name, run := range commands {
		cmds[name] = func(ts *testscript.TestScript, neg bool, args []string) {
			w := ts.Value(worldKey{}).(*world)
			w.TestScript = ts
			run(w, neg, args)
		}
	}
	topics, err := os.ReadDir("testdata")
	if err != nil {
		t.Fatal(err)
	}
	for _, topic := range topics {
		dir := filepath.Join("testdata", topic.Name())
		if scripts, _ := filepath.Glob(filepath.Join(dir, "*.txtar")); len(scripts) == 0 || topic.Name() == "full" && !full {
			continue
		}
		t.Run(topic.Name(), func(t *testing.T) {
			t.Parallel()
			testscript.Run(t, testscript.Params{Dir: dir, Setup: newWorld, Cmds: cmds, RequireExplicitExec: true, RequireUniqueNames: true})
		})
	}
}
