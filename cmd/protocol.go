package cmd

import (
	"io"
	"os"
	"os/signal"
	"syscall"
)

// protocolOutput takes standard output for a protocol. Whatever else would be printed there goes to standard error.
func (app *App) protocolOutput(client string) io.Writer {
	if app.Term.Interactive() {
		app.Term.Notef("Waiting for %s, which normally starts this command itself. Ctrl-D ends it.", client)
	}
	// A client that has gone then shows as a failed write, and what is under way can be wound up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	out := os.Stdout
	os.Stdout = os.Stderr
	return out
}
