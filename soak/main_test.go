//go:build linux

package soak

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"hypervigilant/internal/testkit/standin"
)

var (
	seed  = flag.Uint64("seed", 1, "picks the saves, the commits and the faults")
	kills = flag.Int("kills", 12, "processes to kill")
	turns = flag.Int("turns", 30, "turns of the long run")
)

// patience is how long any wait may last, on a loaded machine.
const patience = 5 * time.Minute

// server is the App Server with one agent, behind a proxy.
type server struct {
	rig   *standin.Rig
	proxy *standin.Proxy
	agent string
}

func startServer(t *testing.T) *server {
	model := standin.NewModel(fixTypos)
	model.StopRecording()
	t.Cleanup(model.Close)
	rig, err := standin.StartRig(t.Context(), t.TempDir(), model)
	must(t, err)
	t.Cleanup(rig.Kill)
	s := &server{rig: rig}
	s.agent, err = rig.CreateAgent(t.Context(), "soak")
	must(t, err)
	s.proxy, err = standin.NewProxy(rig.Address(), false)
	must(t, err)
	t.Cleanup(s.proxy.Close)
	return s
}

// configure makes dir a project that is never held to a pace. Its own keys come first in more.
func (s *server) configure(t *testing.T, dir, more string) {
	must(t, os.MkdirAll(dir, 0o755))
	text := fmt.Sprintf(`version = 1
project = %q
agent_id = %q
%s
[connection]
backend = "remote"
url = %q
shared_filesystem = true
[batching]
strategy = "immediate"
[limits]
turns_per_hour = 1000000
[notify]
desktop = false
`, filepath.Base(dir), s.agent, more, s.proxy.URL)
	must(t, os.WriteFile(filepath.Join(dir, "hypervigilant.toml"), []byte(text), 0o644))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// replace saves a file by rename.
func replace(path, text string) error {
	if err := os.WriteFile(path+"~", []byte(text), 0o644); err != nil {
		return err
	}
	return os.Rename(path+"~", path)
}
