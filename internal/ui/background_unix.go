//go:build unix

package ui

import (
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

// allowBackgroundReads has a read from a background job fail, where it would stop the whole program.
func allowBackgroundReads() { signal.Ignore(syscall.SIGTTIN) }

// isBackground reports that the shell has given this terminal to another job.
func isBackground(terminal *os.File) bool {
	front, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	own, _ := unix.Getpgid(0)
	return err == nil && front != own
}
