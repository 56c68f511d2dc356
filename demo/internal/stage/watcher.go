package stage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/creack/pty"
)

// What a watcher prints, in colour or not.
var (
	watching = regexp.MustCompile(`Watching .*\n`)
	turnDone = regexp.MustCompile(`turn \d+ done.*\n`)
	turnFail = regexp.MustCompile(`turn \d+ failed.*\n`)
)

const question = "[a]ll of this turn: "

// Watcher is a running `hypervigilant watch`, whose output is passed on as it comes.
type Watcher struct {
	stage     *Stage
	prefix    string
	patience  time.Duration
	plain     bool      // its pseudo-terminal's line endings are not wanted
	keyboard  io.Writer // if set, the demo approves each write
	interrupt context.CancelFunc
	changed   chan struct{}
	done      chan struct{}

	mu      sync.Mutex
	output  string
	shown   int // bytes of output
	awaited int // turns
}

// Watch says how to run `hypervigilant watch` beside the demo.
type Watch struct {
	Args   []string
	Prefix string // put before each line of its output
	Asks   bool   // it may ask for approval: of the person, or with no terminal, of the demo

	Patience time.Duration // if set, a longer wait for it fails the demo
}

// Watch starts a watcher and waits until it can miss no save. It ends with the demo at the latest.
func (s *Stage) Watch(opts Watch) (*Watcher, error) {
	args := append([]string{"watch"}, opts.Args...)
	s.Show(append(append([]string{program}, args...), "&")...)
	ctx, interrupt := context.WithCancel(s.Ctx)
	w := &Watcher{stage: s, prefix: opts.Prefix, patience: opts.Patience, interrupt: interrupt, changed: make(chan struct{}, 1), done: make(chan struct{})}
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

// Write takes what the watcher prints.
func (w *Watcher) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	text := string(data)
	if w.plain {
		text = strings.ReplaceAll(text, "\r", "")
	}
	w.output += text
	w.show()
	if w.keyboard != nil && strings.HasSuffix(w.output, question) {
		_, _ = io.WriteString(w.keyboard, "y\n") // if the watcher is gone, await says so
	}
	select {
	case w.changed <- struct{}{}:
	default:
	}
	return len(data), nil
}

// show keeps a prefixed line back until it is whole, so that two watchers never share one.
func (w *Watcher) show() {
	for line := range strings.Lines(w.output[w.shown:]) {
		if w.prefix != "" && !strings.HasSuffix(line, "\n") {
			return
		}
		_, _ = os.Stdout.WriteString(w.prefix + line)
		w.shown += len(line)
	}
}

// AwaitTurns waits until n more turns have finished.
func (w *Watcher) AwaitTurns(n int) error {
	w.awaited += n
	return w.await(func(output string) bool { return len(turnDone.FindAllString(output, -1)) >= w.awaited })
}

func (w *Watcher) await(reached func(output string) bool) error {
	var overdue <-chan time.Time
	if w.patience > 0 {
		overdue = time.After(w.patience)
	}
	for {
		w.mu.Lock()
		output := w.output
		w.mu.Unlock()
		if reached(output) {
			return nil
		}
		if turnFail.MatchString(output) {
			return errors.New("the demo stops at the failed turn; a watcher on its own would keep trying")
		}
		select {
		case <-w.changed:
		case <-w.done:
			return errors.New("the watcher has stopped")
		case <-overdue:
			return fmt.Errorf("the watcher has not done its part within %s", w.patience)
		case <-w.stage.Ctx.Done():
			return w.stage.Ctx.Err()
		}
	}
}

// Stop is Ctrl-C.
func (w *Watcher) Stop() {
	w.interrupt()
	<-w.done
}
