//go:build unix && !linux

package process

import "syscall"

// dieWithParent leaves it to the child. The App Server exits within a second of being adopted by process 1.
func dieWithParent(*syscall.SysProcAttr) {}
