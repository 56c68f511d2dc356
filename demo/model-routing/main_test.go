package main

import (
	"strings"
	"testing"

	"hypervigilant/demo/internal/demotest"
	"hypervigilant/engine/project"
	"hypervigilant/internal/testkit/standin"
)

func TestMain(m *testing.M) { demotest.Main(m, main) }

func TestEachSaveGoesToOneModel(t *testing.T) {
	run := demotest.Start(t, "--primary-model="+standin.SmallHandle, "--economy-model="+standin.Handle)
	run.Finish(0,
		`^code  │ .* src/retry.go \(change\)$`, `^code  │ \[stand-in\] Asked as "stand-in-small"`,
		`^notes │ .* notes/inbox.md \(change\)$`, `^notes │ \[stand-in\] Asked as "stand-in"`,
		`^code +local-conv-1 .*/stand-in-small$`, `^notes +local-conv-2 .*/stand-in$`)
	if strings.Contains(run.Output(), "turn 2") {
		t.Error("a watcher took the other's save")
	}
}

func TestAnUnknownModelGetsItsCure(t *testing.T) {
	demotest.Start(t, "--economy-model=no/such").Finish(1, `^notes │ .*does not offer the model "no/such"`, standin.SmallHandle)
}

func TestPrepareOnlyNeedsNoKeyOrRuntime(t *testing.T) {
	run := demotest.Start(t, "--prepare-only", "--agent-id=agent-1", "HYPERVIGILANT_RUNTIME_DIR="+t.TempDir())
	run.Ends(0, `watch --config code.toml`, `watch --config notes.toml`)
	dir := run.Await(`\$ cd (.*)\n`)
	code, err := project.Load(dir, dir+"/code.toml")
	demotest.Must(t, err)
	notes, err := project.Load(dir, dir+"/notes.toml")
	demotest.Must(t, err)
	if code.StateDir == notes.StateDir || code.Config.Model == notes.Config.Model || code.AgentKey() != notes.AgentKey() {
		t.Errorf("want one agent with two models and state folders, got %+v and %+v", code.Config, notes.Config)
	}
}
