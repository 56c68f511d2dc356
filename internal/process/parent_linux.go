package process

import "syscall"

// dieWithParent is needed because the App Server's own check waits for parent 1, and misses a subreaper.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }
