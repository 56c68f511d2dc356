//go:build unix

package ui

import (
	"os/signal"
	"syscall"
)

// allowBackgroundReads has a read from a background job fail, where it would stop the whole program.
func allowBackgroundReads() { signal.Ignore(syscall.SIGTTIN) }
