//go:build unix && !linux

package runtime

import "syscall"

// dieWithParent leaves it to the server, which exits within a second of being adopted by process 1.
func dieWithParent(*syscall.SysProcAttr) {}
