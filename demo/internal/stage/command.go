package stage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/creack/pty"
)

const (
	program = "hypervigilant"
	// stopGrace is how long a command has to end cleanly.
	stopGrace = 5 * time.Second
)

// Run shows a hypervigilant command and runs it to its end.
func (s *Stage) Run(args ...string) error {
	s.Show(append([]string{program}, args...)...)
	return s.wait(s.command(s.Ctx, args), program+" "+args[0])
}

// Output runs a hypervigilant command unseen, and returns its stdout.
func (s *Stage) Output(args ...string) ([]byte, error) {
	cmd := s.command(s.Ctx, args)
	cmd.Stderr = os.Stderr
	return cmd.Output()
}

// Git shows a git command and runs it.
func (s *Stage) Git(args ...string) error {
	s.Show(append([]string{"git"}, args...)...)
	return s.wait(exec.CommandContext(s.Ctx, "git", args...), "git "+args[0])
}

// Go shows a go command and runs it, with the person's own build cache.
func (s *Stage) Go(args ...string) error {
	s.Show(append([]string{"go"}, args...)...)
	cmd := exec.CommandContext(s.Ctx, "go", args...)
	cmd.Env = append([]string{"GOWORK=off"}, s.userEnv...)
	return s.wait(cmd, "go "+args[0])
}

func (s *Stage) wait(cmd *exec.Cmd, name string) error {
	cmd.Dir, cmd.Stdout, cmd.Stderr = s.Dir, os.Stdout, os.Stdout
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("`%s` failed: %w", name, err)
	}
	return nil
}

func (s *Stage) command(ctx context.Context, args []string) *exec.Cmd {
	self, err := os.Executable()
	cmd := exec.CommandContext(ctx, self, args...)
	cmd.Err = errors.Join(cmd.Err, err)
	cmd.Dir, cmd.WaitDelay = s.Dir, stopGrace
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	return cmd
}

// Watch says how to run `hypervigilant watch` beside the demo.
type Watch struct {
	Args   []string
	Prefix string // put before each line of its output
	Asks   bool   // it may ask for approval: of the person, or with no terminal, of the demo
}

// Watch starts a watcher and waits until it can miss no save. It ends with the demo at the latest.
func (s *Stage) Watch(opts Watch) (*Watcher, error) {
	args := append([]string{"watch"}, opts.Args...)
	s.Show(append(append([]string{program}, args...), "&")...)
	ctx, interrupt := context.WithCancel(s.Ctx)
	w := &Watcher{stage: s, prefix: opts.Prefix, interrupt: interrupt, changed: make(chan struct{}, 1), done: make(chan struct{})}
	cmd := s.command(ctx, args)
	screen, tty, err := s.attach(cmd, w, opts)
	if err != nil {
		return nil, err
	}
	cmd.Stdout, cmd.Stderr = tty, tty
	if err := errors.Join(cmd.Start(), tty.Close()); err != nil {
		return nil, errors.Join(err, screen.Close())
	}
	s.onClose(w.Stop)
	go func() {
		defer close(w.done)
		defer screen.Close()
		_, _ = io.Copy(w, screen) // a pseudo-terminal ends with an error
		_ = cmd.Wait()            // it has printed why
	}()
	return w, w.await(watching.MatchString)
}

// attach gives a watcher a pseudo-terminal where it needs one, for colour or for questions, and else a pipe.
func (s *Stage) attach(cmd *exec.Cmd, w *Watcher, opts Watch) (screen, tty *os.File, err error) {
	if !opts.Asks && (opts.Prefix != "" || !s.Term.Color()) {
		return os.Pipe()
	}
	screen, tty, err = pty.Open()
	if errors.Is(err, pty.ErrUnsupported) && !opts.Asks {
		return os.Pipe()
	} else if err != nil {
		return nil, nil, fmt.Errorf("no pseudo-terminal for the watcher to ask on: %w", err)
	}
	if s.Term.Color() {
		_ = pty.InheritSize(os.Stdout, screen) // only the progress line needs it
	} else {
		cmd.Env, w.plain = append(os.Environ(), "TERM=dumb"), true
	}
	if opts.Asks && s.Term.Interactive() {
		cmd.Stdin = os.Stdin
	} else if opts.Asks {
		cmd.Stdin, w.keyboard = tty, screen
	}
	return screen, tty, nil
}
