package main

import (
	"testing"

	"hypervigilant/demo/internal/demotest"
)

func TestMain(m *testing.M) { demotest.Main(m, main) }

func TestQuickstart(t *testing.T) {
	demotest.Start(t).Finish(0,
		`not a language model`,
		`^Created agent agent-local-`,
		`^Watching 1 file`,
		`^\+Launch: 12 March$`,
		`^\[stand-in\] I read 1 new line. Nothing to fix.$`,
		`^\+Tell teh beta`,
		`^\+Tell the beta`,
		`^plan.md:4: warning: Launch is 19 March here, but an earlier save said 12 March`,
		`^\[stand-in\] .*"teh" to "the"`,
		`^Undid turn 2`,
		`byte for byte`,
		`LETTA_API_KEY`,
		`runtime connect ollama`)
}

func TestInterruptLeavesNothing(t *testing.T) {
	run := demotest.Start(t)
	run.Await(`Watching`)
	run.Interrupt()
	run.Finish(130)
}

func TestMissingRuntimeGetsItsCure(t *testing.T) {
	demotest.Start(t, "HYPERVIGILANT_RUNTIME_DIR="+t.TempDir(), "PATH="+t.TempDir()).Finish(1, `\$ hypervigilant runtime install`, `npm`)
}
