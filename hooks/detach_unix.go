//go:build unix

package hooks

import "syscall"

// detach fails, harmlessly, where the hook has found a setsid program to do it sooner.
func detach() { _, _ = syscall.Setsid() }
