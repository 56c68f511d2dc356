package process

import (
	"os"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Start starts cmd in a job that Windows ends when our handle to it closes, and in a process
// group of its own, so that Ctrl-C reaches only us.
func Start(cmd *exec.Cmd) (release func(), err error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	release = func() { _ = windows.CloseHandle(job) }
	if err := startIn(job, cmd); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

func startIn(job windows.Handle, cmd *exec.Cmd) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return err
	}
	NoWindow(cmd)
	addFlag(cmd, windows.CREATE_NEW_PROCESS_GROUP)
	if err := cmd.Start(); err != nil {
		return err
	}
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(cmd.Process.Pid))
	if err == nil {
		err = windows.AssignProcessToJobObject(job, process)
		_ = windows.CloseHandle(process)
	}
	if err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	return err
}

// NoWindow keeps Windows from opening a console for cmd when we have none to share, as in the detached worker.
func NoWindow(cmd *exec.Cmd) {
	if _, err := windows.GetConsoleCP(); err != nil {
		addFlag(cmd, windows.CREATE_NO_WINDOW)
	}
}

func addFlag(cmd *exec.Cmd, flag uint32) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = new(syscall.SysProcAttr)
	}
	cmd.SysProcAttr.CreationFlags |= flag
}

// Terminate asks a process to leave, where the system has a way to ask.
func Terminate(p *os.Process) error { return p.Kill() }
