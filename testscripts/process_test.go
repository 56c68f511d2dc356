package testscripts

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

func init() {
	commands["start"] = start
	commands["watch"] = watch
	commands["signal"] = signal
	commands["finish"] = finish
	commands["quit"] = quit
	commands["output"] = output
	commands["exits"] = exits
	commands["owned"] = owned
}

// process is a program that runs beside the script.
type process struct {
	cmd            *exec.Cmd
	stdout, stderr buffer
	done           chan struct{}
	keyboard       *os.File // nil unless it runs on a terminal, or is a server
}

type buffer struct {
	mu   sync.Mutex
	text []byte
}

func (b *buffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.text = append(b.text, data...)
	return len(data), nil
}

func (b *buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return string(b.text)
}

func (p *process) ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// prepare makes a command as exec would run it: on the script's PATH, in its folder and environment.
func (w *world) prepare(args []string) *exec.Cmd {
	cmd := exec.Command("/usr/bin/env", args...) //nolint:noctx // the world ends its processes
	cmd.Dir, cmd.WaitDelay = w.MkAbs("."), time.Second
	// testscript hands its environment out only to a program that it runs.
	dump := filepath.Join(w.home, "environment")
	w.Check(w.Exec("/bin/sh", "-c", `/usr/bin/env -0 >"$0"`, dump))
	cmd.Env = strings.Split(strings.TrimSuffix(w.ReadFile(dump), "\x00"), "\x00")
	return cmd
}

func start(w *world, neg bool, args []string) {
	w.need(!neg && len(args) > 1, "start NAME PROGRAM [ARG]...")
	if old := w.processes[args[0]]; old != nil && !old.ended() {
		w.Fatalf("%s is still running", args[0])
	}
	p := &process{cmd: w.prepare(args[1:])}
	p.cmd.Stdout, p.cmd.Stderr = &p.stdout, &p.stderr
	w.launch(args[0], p)
}

func (w *world) launch(name string, p *process) {
	w.Check(p.cmd.Start())
	p.done, w.processes[name] = make(chan struct{}), p
	go func() {
		defer close(p.done)
		_ = p.cmd.Wait()
	}()
}

func watch(w *world, neg bool, args []string) {
	start(w, neg, append([]string{"watch", "hypervigilant", "watch"}, args...))
	await(w, false, []string{"output", "watch", "(?i)watching"})
}

func (w *world) process(name string) *process {
	if w.processes[name] == nil {
		w.Fatalf("no process was started as %q", name)
	}
	return w.processes[name]
}

// outputReader reads both streams of a process, and gives up early if that ends without printing expr.
func (w *world) outputReader(name, expr string) func() string {
	p, re := w.process(name), w.pattern(expr)
	return func() string {
		ended := p.ended()
		text := p.stdout.String() + "\n" + p.stderr.String()
		if ended && !re.MatchString(text) {
			w.Fatalf("%s has ended (%s):\n%s", name, p.cmd.ProcessState, text)
		}
		return text
	}
}

func (w *world) signalNamed(name string) os.Signal {
	sig, ok := map[string]os.Signal{"INT": syscall.SIGINT, "TERM": syscall.SIGTERM, "HUP": syscall.SIGHUP, "KILL": syscall.SIGKILL}[name]
	w.need(ok, "a signal is INT, TERM, HUP or KILL")
	return sig
}

func signal(w *world, neg bool, args []string) {
	w.need(!neg && len(args) == 2, "signal NAME INT|TERM|HUP|KILL")
	w.Check(w.process(args[0]).cmd.Process.Signal(w.signalNamed(args[1])))
}

func finish(w *world, neg bool, args []string) {
	w.need(!neg && len(args) > 0, "finish NAME [CODE]")
	p := w.process(args[0])
	w.until(func() (string, bool) { return args[0] + ", still running", p.ended() })
	output(w, false, args[:1])
	if len(args) > 1 && p.cmd.ProcessState.ExitCode() != w.number(args[1]) {
		w.Fatalf("%s ended with %s, want %s", args[0], p.cmd.ProcessState, args[1])
	}
}

func quit(w *world, neg bool, args []string) {
	w.need(len(args) > 0, "quit NAME [CODE]")
	signal(w, neg, []string{args[0], "INT"})
	finish(w, neg, args)
}

func output(w *world, neg bool, args []string) {
	w.need(!neg && len(args) == 1, "output NAME")
	p := w.process(args[0])
	_, _ = fmt.Fprint(w.Stdout(), p.stdout.String())
	_, _ = fmt.Fprint(w.Stderr(), p.stderr.String())
}

func exits(w *world, neg bool, args []string) {
	w.need(!neg && len(args) > 1, "exits CODE PROGRAM [ARG]...")
	code := 0
	err := w.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		w.Check(err)
	}
	if code != w.number(args[0]) {
		w.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func owned(w *world, neg bool, args []string) {
	w.need(!neg && len(args) == 1, "owned N|kill")
	servers := w.descendants("LETTA_CONFIG_DIR=")
	if args[0] != "kill" {
		if len(servers) != w.number(args[0]) {
			w.Fatalf("%d owned servers are running", len(servers))
		}
		return
	}
	w.need(len(servers) > 0, "owned kill needs a running server")
	kill(servers)
}

// descendants finds what this script has started, detached or not, by its home folder. It keeps those
// whose environment holds mark. Only Linux shows them.
func (w *world) descendants(mark string) (pids []int) {
	files, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, file := range files {
		env, _ := os.ReadFile(file)
		if bytes.Contains(append([]byte{0}, env...), []byte("\x00HOME="+w.home+"\x00")) && bytes.Contains(env, []byte(mark)) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
			pids = append(pids, pid)
		}
	}
	return pids
}

func kill(pids []int) {
	for _, pid := range pids {
		if p, err := os.FindProcess(pid); err == nil {
			_ = p.Kill()
		}
	}
}

func (w *world) endProcesses() {
	kill(w.descendants(""))
	for _, p := range w.processes {
		_ = p.cmd.Process.Kill()
		<-p.done
	}
}

func (w *world) logProcesses() {
	for name, p := range w.processes {
		w.Logf("[%s stdout]\n%s[%[1]s stderr]\n%[3]s", name, p.stdout.String(), p.stderr.String())
	}
}
