package main

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hypervigilant/demo/internal/demotest"
	"hypervigilant/internal/testkit/standin"
)

const invitation = "and the agent files it.\n"

func TestMain(m *testing.M) { demotest.Main(m, main) }

func start(t *testing.T, dir string, args ...string) (*demotest.Run, *site) {
	t.Helper()
	run := demotest.Start(t, append([]string{"--port=0", "--workspace=" + dir}, args...)...)
	return run, &site{t: t, dir: dir, url: run.Await(`Open (http://127\.0\.0\.1:\d+)\n`)}
}

func (s *site) awaitState(want state) (version, panel) {
	s.t.Helper()
	demotest.Eventually(s.t, string(want), func() bool {
		_, side := s.shown()
		return side.State == want
	})
	return s.shown()
}

func TestTheAgentRevisesASave(t *testing.T) {
	run, s := start(t, t.TempDir())
	// The watcher is still starting, and must not miss this.
	sample, _ := s.shown()
	draft := strings.Replace(sample.Text, invitation, invitation+"TODO: Borrow teh ladder", 1)
	expect(t, "the save", s.save(draft, sample.Revision).status, http.StatusOK)

	document, side := s.awaitState(finished)
	expect(t, "the file", s.onDisk(), strings.Replace(sample.Text, "- [ ] Order", "- [ ] Borrow the ladder\n- [ ] Order", 1))
	if len(document.Revised) != 1 {
		t.Fatalf("highlighted lines: %v", document.Revised)
	}
	expect(t, "the highlighted line", strings.Split(document.Text, "\n")[document.Revised[0]-1], "- [ ] Borrow the ladder")
	expect(t, "the stand-in is labelled", side.StandIn, true)
	run.Interrupt()
	run.Finish(130, `^Policy: yolo`, `^\[stand-in\] .*under Next steps`)
}

func TestEditorOnlyAndReset(t *testing.T) {
	dir := t.TempDir()
	noRuntime := "HYPERVIGILANT_RUNTIME_DIR=" + t.TempDir()
	run, s := start(t, dir, "--editor-only", noRuntime)
	sample, _ := s.awaitState(offline)
	expect(t, "the sample's picture", s.send("GET", "/roof.svg", "").status, http.StatusOK)
	expect(t, "the save", s.save("mine\n", sample.Revision).status, http.StatusOK)

	port := s.url[strings.LastIndex(s.url, ":")+1:]
	demotest.Start(t, "--port="+port, "--workspace="+dir, "--reset").Finish(1, `cannot serve the page`, `--port`)
	run.Interrupt()
	run.Finish(130)

	_, s = start(t, dir, "--editor-only")
	expect(t, "the document after a restart", s.onDisk(), "mine\n")

	_, s = start(t, dir, "--editor-only", "--reset")
	expect(t, "the document after a reset", s.onDisk(), sample.Text)
	kept, _ := filepath.Glob(filepath.Join(dir, "*.bak"))
	if len(kept) != 1 {
		t.Fatalf("kept: %v", kept)
	}
	old, err := os.ReadFile(kept[0])
	demotest.Must(t, err)
	expect(t, "the old document", string(old), "mine\n")
}

func TestThePageOutlivesAWatcherThatCannotStart(t *testing.T) {
	args := append(standin.Loopback(newSite(t, "").url), "--agent-id=agent-local-missing", "LETTA_LOCAL_BACKEND_DIR="+t.TempDir())
	run, s := start(t, t.TempDir(), args...)
	document, _ := s.awaitState(offline)
	expect(t, "a save", s.save("mine\n", document.Revision).status, http.StatusOK)
	run.Interrupt()
	run.Finish(130, `agent-local-missing$`, `--create-agent`)
}
