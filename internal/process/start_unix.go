//go:build unix

package process

import (
	"os"
	"os/exec"
	"syscall"
)

// Start starts cmd in a process group of its own, so that Ctrl-C reaches only us and the turn can
// end cleanly. release ends whatever it left in that group.
func Start(cmd *exec.Cmd) (release func(), err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(cmd.SysProcAttr)
	return func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }, cmd.Start()
}

// NoWindow matters only on Windows.
func NoWindow(*exec.Cmd) {}

// Terminate asks a process to leave, where the system has a way to ask.
func Terminate(p *os.Process) error { return p.Signal(syscall.SIGTERM) }
