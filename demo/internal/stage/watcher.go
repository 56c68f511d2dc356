package stage

import (
	"context"
	"errors"
	"io"
	"os"
	"regexp"
	"strings"
	"sync"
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
