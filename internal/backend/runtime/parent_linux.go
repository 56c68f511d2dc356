package runtime

import "syscall"

// dieWithParent is needed because the server's own check waits for parent 1, and misses a subreaper.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }
