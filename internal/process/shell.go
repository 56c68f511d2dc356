// Package process starts programs so that they, and whatever they start, end no later than we do.
package process

import (
	"context"
	"errors"
	"io"
	"os/exec"
	"runtime"
	"time"
)

// grace is how long a command may take to leave once it is asked to, and how long its output is awaited once it has.
const grace = time.Second

// Shell is a line for the system's shell: sh, or cmd.exe on Windows.
type Shell struct {
	Line   string
	Dir    string
	Env    []string
	Input  io.Reader // may be nil
	Output io.Writer // both streams, in order
}

// Run waits until the line has run or ctx ends, and then ends every process that it has started.
// An exit code other than 0 is an *exec.ExitError.
func (s Shell) Run(ctx context.Context) error {
	cmd, closeFiles, err := shellCommand(ctx, s.Line)
	if err != nil {
		return err
	}
	defer closeFiles()
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = s.Dir, s.Env, s.Output, s.Output, grace
	cmd.Stdin = s.Input
	runtime.LockOSThread() // Linux ties the child's life to the thread that started it
	defer runtime.UnlockOSThread()
	release, err := Start(cmd)
	if err != nil {
		return err
	}
	defer release()
	if err := cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) { // something in the background still held the output
		return err
	}
	return nil
}
