package main

import (
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"hypervigilant/demo/internal/demotest"
	"hypervigilant/internal/testkit/standin"
)

const (
	invitation   = "and the agent files it.\n"
	holdVariable = "HYPERVIGILANT_TEST_HOLD"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may give another
	_ = flag.Set("rapid.checks", "2000")
	demotest.Main(m, func() { playWith(thinkSlowly) })
}

// thinkSlowly takes two seconds for each step of a turn, and longer while the test holds that step back.
func thinkSlowly(r standin.Request) standin.Step {
	time.Sleep(2 * time.Second)
	for ; ; time.Sleep(50 * time.Millisecond) {
		if _, err := os.Stat(fmt.Sprint(os.Getenv(holdVariable), len(r.Results()))); err != nil {
			return think(r)
		}
	}
}

// hold keeps the model from a turn's step, counted from 0, until release is called.
func (s *site) hold(step int) (release func()) {
	name := fmt.Sprint(".hold", step)
	s.write(name, "")
	release = func() { _ = os.Remove(filepath.Join(s.dir, name)) }
	s.t.Cleanup(release)
	return release
}

func start(t *testing.T, dir string, args ...string) (*demotest.Run, *site) {
	t.Helper()
	run := demotest.Start(t, append([]string{"--port=0", "--workspace=" + dir,
		"XDG_STATE_HOME=" + dir + "-state", holdVariable + "=" + filepath.Join(dir, ".hold")}, args...)...)
	return run, &site{t: t, dir: dir, url: run.Await(`Open (http://127\.0\.0\.1:\S+)/\n`)}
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
	revised := s.preview(document.Text).Revised
	if len(revised) != 1 {
		t.Fatalf("highlighted lines: %v", revised)
	}
	expect(t, "the highlighted line", strings.Split(document.Text, "\n")[revised[0]-1], "- [ ] Borrow the ladder")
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

	port := s.url[strings.LastIndex(s.url, ":")+1 : strings.LastIndex(s.url, "/")]
	demotest.Start(t, "--port="+port, "--workspace="+dir, "--reset").Finish(2, `cannot have port`, `--port`)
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
	nothing := httptest.NewServer(http.NotFoundHandler())
	defer nothing.Close()
	args := append(standin.Loopback(nothing.URL), "--agent-id=agent-local-missing", "LETTA_LOCAL_BACKEND_DIR="+t.TempDir())
	run, s := start(t, t.TempDir(), args...)
	document, _ := s.awaitState(offline)
	expect(t, "a save", s.save("mine\n", document.Revision).status, http.StatusOK)
	run.Interrupt()
	run.Finish(130, `agent-local-missing$`, `--create-agent`)
}
