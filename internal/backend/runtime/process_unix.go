//go:build unix

package runtime

import (
	"os"
	"os/exec"
	"syscall"
)

// startTied starts cmd in a process group of its own, so that Ctrl-C reaches only us and the turn can
// end cleanly. release ends whatever the server left in that group.
func startTied(cmd *exec.Cmd) (release func(), err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(cmd.SysProcAttr)
	return func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }, cmd.Start()
}

func terminate(p *os.Process) error { return p.Signal(syscall.SIGTERM) }
