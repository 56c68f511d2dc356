//go:build linux

package soak

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"hypervigilant/engine"
	"hypervigilant/engine/project"
	"hypervigilant/internal/store"
)

// The repository has two projects. Saves and commits in notes go to a watcher, and to four conversations at once.
// Commits in code go to the hook's worker, whose agent fixes them in a worktree.
const (
	notesDir  = "notes"
	codeDir   = "code"
	namedRule = "[[prompt_rules]]\nname = %[1]q\nmatch = [\"**\"]\nprompt = \"Look again.\"\nconversation = %[1]q\n"
)

var namedRoutes = []string{"second", "third", "fourth"}

// stage is the built command in a repository.
type stage struct {
	*server
	t             *testing.T
	program, repo string
	env           []string
	log           *os.File
	service       bool      // it is the watcher
	watcher       *exec.Cmd // nil while none runs
}

func newStage(t *testing.T) *stage {
	home := t.TempDir()
	s := &stage{server: startServer(t), t: t, program: filepath.Join(home, "hypervigilant"), repo: filepath.Join(home, "repo"),
		env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "GIT_CONFIG_NOSYSTEM=1"}}
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", s.program, "../cmd/hypervigilant").CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	must(t, os.WriteFile(filepath.Join(home, ".gitconfig"), []byte("[user]\nname = Test\nemail = test@example.invalid\n"), 0o600))
	var err error
	s.log, err = os.Create(filepath.Join(home, "watch.log"))
	must(t, err)
	t.Cleanup(func() { s.end(home) })

	rules := ""
	for _, name := range namedRoutes {
		rules += fmt.Sprintf(namedRule, name)
	}
	s.configure(t, s.path(notesDir), rules)
	s.configure(t, s.path(codeDir), "[worktree]\nenabled = true")
	s.run("git", "init", "-q")
	s.run("git", "add", ".")
	s.run("git", "commit", "-qm", "Configure")
	for _, dir := range []string{notesDir, codeDir} {
		s.run(s.program, "permissions", "yolo", dir)
		s.run(s.program, "hooks", "install", dir)
	}
	s.run(s.program, "watch", "--once", notesDir)
	return s
}

func newServiceStage(t *testing.T) *stage {
	s := newStage(t)
	s.service = true
	s.run(s.program, "service", "add", notesDir)
	s.run(s.program, "service", "add", "--commits", codeDir)
	return s
}

// end keeps the evidence of a failure.
func (s *stage) end(home string) {
	s.killWatcher()
	for s.killWorker() {
		time.Sleep(10 * time.Millisecond)
	}
	_ = s.log.Close()
	if kept := filepath.Dir(home) + "-failed"; s.t.Failed() && exec.Command("cp", "-a", filepath.Dir(home), kept).Run() == nil {
		s.t.Log("the repository, the logs and the server's files are in", kept)
	}
}

func (s *stage) path(name string) string { return filepath.Join(s.repo, name) }

func (s *stage) command(args ...string) *exec.Cmd {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = s.repo, s.env
	return cmd
}

// run may be called from any goroutine.
func (s *stage) run(args ...string) []byte {
	var stderr bytes.Buffer
	cmd := s.command(args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		s.t.Errorf("%s: %v\n%s%s", args, err, out, &stderr)
	}
	return out
}

func (s *stage) startWatcher() {
	if s.watcher == nil {
		s.watcher = s.command(s.program, "watch", notesDir)
		if s.service {
			s.watcher = s.command(s.program, "service", "run")
		}
		s.watcher.Stdout, s.watcher.Stderr = s.log, s.log
		must(s.t, s.watcher.Start())
	}
}

func (s *stage) killWatcher() bool {
	if s.watcher == nil {
		return false
	}
	_ = s.watcher.Process.Kill()
	if _ = s.watcher.Wait(); s.watcher.ProcessState.Exited() {
		s.t.Errorf("the watcher had ended by itself: %s", s.watcher.ProcessState)
	}
	s.watcher = nil
	return true
}

// killWorker finds the hook's detached workers by the path of the program, which is this run's own.
func (s *stage) killWorker() bool {
	files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range files {
		if line, _ := os.ReadFile(file); strings.HasPrefix(string(line), s.program+"\x00worker\x00") {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
			return syscall.Kill(pid, syscall.SIGKILL) == nil
		}
	}
	return false
}

// awaitDelivery returns once a project owes nothing.
func (s *stage) awaitDelivery(dir string) engine.Status {
	for deadline := time.Now().Add(patience); ; time.Sleep(250 * time.Millisecond) {
		var status engine.Status
		out := s.run(s.program, "status", "--json", dir)
		must(s.t, json.Unmarshal(out, &status))
		owed := len(status.Waiting) + status.QueuedCommits
		if f := status.Files; dir == notesDir {
			owed += len(f.New) + len(f.Changed) + len(f.Deleted)
		}
		if owed == 0 && (!status.Worker || s.service) {
			return status
		}
		if time.Now().After(deadline) || s.t.Failed() {
			s.t.Fatalf("%s still owes changes:\n%s", dir, out)
		}
	}
}

// readJournal adds a project's latest writes to those known, as the journal keeps only so many.
func (s *stage) readJournal(dir string, known map[int64]store.Write) {
	p, err := project.Load(s.path(dir), "")
	must(s.t, err)
	st, err := store.Open(p.StateDir)
	must(s.t, err)
	defer st.Close()
	history, err := st.Turns(store.TurnFilter{})
	must(s.t, err)
	for _, turn := range history {
		writes, err := st.WritesOf(turn.ID)
		must(s.t, err)
		for _, w := range writes {
			known[w.ID] = w
		}
	}
}

// mostAtOnce reads from the watcher's log how many turns ran side by side.
func (s *stage) mostAtOnce() (most int) {
	log, err := os.ReadFile(s.log.Name())
	must(s.t, err)
	running := map[string]bool{}
	for _, line := range regexp.MustCompile(`(?m)^Watching|^(?:notes: |[\d:]+ )?turn (\d+) (to|done|failed|interrupted)`).FindAllStringSubmatch(string(log), -1) {
		switch line[2] {
		case "":
			clear(running)
		case "to":
			running[line[1]] = true
		default:
			delete(running, line[1])
		}
		most = max(most, len(running))
	}
	return most
}
