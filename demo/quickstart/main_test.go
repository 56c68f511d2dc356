package main

import (
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"hypervigilant/demo/internal/demotest"
)

func TestMain(m *testing.M) { demotest.Main(m, main) }

func TestQuickstart(t *testing.T) {
	demotest.Start(t).Finish(0,
		`not a language model`,
		`^Created agent agent-local-`,
		`^Watching 2 files`,
		`^cart.go:5: warning: This panics`,
		`^cart.go:7: error: The loop`,
		`^Learned \[\w+\] Panics are house style`,
		`^Finding \w+ is resolved`,
		`^Reset 1 conversation`,
		`^coupon.go:9: warning: The error is dropped`,
		`^\[stand-in\] .* Lesson \[\w+\] allows the panic on line 7`,
		`^\+\tfor i := 0; i < len`,
		`^Reopened cart.go:7`,
		`quickstart --inbox`,
		`LETTA_API_KEY`,
		`runtime connect ollama`)
}

// Forgetting the lesson brings its kind of finding back, so it was the lesson that kept it away.
func TestTheInboxStaysOpenOnTheWatchedProject(t *testing.T) {
	run := demotest.Start(t, "--inbox", "--no-open")
	address := run.Await(`Open (http://127\.0\.0\.1:\S+)\n`)
	read := func(response *http.Response, err error) string {
		demotest.Must(t, err)
		defer response.Body.Close()
		text, err := io.ReadAll(response.Body)
		demotest.Must(t, err)
		return string(text)
	}
	get := func(path string) string { return read(http.Get(address + path)) } //nolint:bodyclose // read does
	if page := get(""); !strings.Contains(page, "Suggested fix") || !strings.Contains(page, "The error is dropped") {
		t.Errorf("the findings are not in\n%s", page)
	}

	project := regexp.MustCompile(`name="project" value="(\w+)"`).FindStringSubmatch(get("lessons"))[1]
	read(http.PostForm(address+"do/forget", url.Values{"project": {project}, "id": {run.Await(`Learned \[(\w+)\]`)}})) //nolint:bodyclose // read does
	demotest.Must(t, os.WriteFile(filepath.Join(run.Await(`Watching 2 files in (.*)\n`), "new.go"), []byte("panic(1)\n"), 0o600))
	run.Await(`new.go:1: warning: This panics`)
	run.Interrupt()
	run.Finish(130)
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
