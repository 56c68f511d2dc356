// Package ui owns the terminal. Results go to stdout; progress, questions and
// errors go to stderr; and text from outside is escaped on its way to both.
package ui

import (
	"encoding/json"
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"

	"hypervigilant/internal/display"
	"hypervigilant/internal/problem"
)

// maxHeld bounds the output that waits for a question to be answered.
const maxHeld = 10_000

// Terminal orders all output. Its methods are safe for concurrent use.
type Terminal struct {
	input    *input
	out, err *stream
	turns    turns

	mu       sync.Mutex
	failed   error  // the first write to stdout that failed
	reply    string // the part of a reply that is not printed yet
	midLine  bool   // a streamed reply has left the cursor inside a line
	progress progress
	asking   bool
	asked    string // the patch of the last question
	held     []func()
}

type stream struct {
	io.Writer
	terminal bool
	color    bool
}

// New takes over the three standard streams. stdin may be nil.
func New(stdin io.Reader, stdout, stderr io.Writer) *Terminal {
	return &Terminal{input: newInput(stdin), out: newStream(stdout), err: newStream(stderr),
		turns: turns{running: map[int64]*runningTurn{}}}
}

func newStream(w io.Writer) *stream {
	terminal := isTerminal(w)
	return &stream{Writer: w, terminal: terminal, color: terminal && os.Getenv("NO_COLOR") == "" && !isDumb()}
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

func isDumb() bool { return os.Getenv("TERM") == "dumb" }

// Interactive reports whether a person can be asked questions.
func (t *Terminal) Interactive() bool { return t.input != nil && t.err.terminal }

// Color reports whether stdout takes colour.
func (t *Terminal) Color() bool { return t.out.color }

// Printf writes a result to stdout. Each argument is escaped and stays on one
// line, unless it is a Text; one wrapped by Bold, Red and the like is coloured.
func (t *Terminal) Printf(format string, args ...any) { t.print(t.out, t.out.sprintf(format, args...)) }

// Notef writes one line of progress to stderr, with arguments as in Printf.
func (t *Terminal) Notef(format string, args ...any) {
	t.print(t.err, t.err.sprintf(format, args...)+"\n")
}

// Warnf is Notef for a warning.
func (t *Terminal) Warnf(format string, args ...any) {
	t.print(t.err, t.err.sprintf("%s ", Yellow("warning:"))+t.err.sprintf(format, args...)+"\n")
}

// Error writes err to stderr, followed by its cure. It carries the program's
// name because it may land amid the output of git.
func (t *Terminal) Error(err error) {
	text := t.err.sprintf("%s %s\n", Red("hypervigilant:"), indent(err.Error()))
	if cure := problem.Cure(err); cure != "" {
		text += t.err.sprintf("  %s\n", indent(cure))
	}
	t.print(t.err, text)
}

// Patch writes a unified diff to stdout, in colour on a terminal.
func (t *Terminal) Patch(patch string) { t.print(t.out, t.out.patch(patch)) }

// JSON writes v to stdout as an indented document.
func (t *Terminal) JSON(v any) error { return t.printJSON(v, "  ") }

func (t *Terminal) printJSON(v any, indent string) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(v); err != nil {
		return err
	}
	t.print(t.out, display.EscapeJSON(text.String()))
	return nil
}

// Write passes a document to stdout as it is: its maker has escaped it.
func (t *Terminal) Write(document []byte) (int, error) {
	t.print(t.out, string(document))
	return len(document), nil
}

// Close finishes the last line, and reports whether stdout took everything.
func (t *Terminal) Close() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.endReply()
	t.setProgress("")
	return t.failed
}

func (t *Terminal) print(s *stream, text string) {
	t.do(s, func() {
		t.breakLine()
		t.write(s, text)
	})
}

// do runs output for s under the lock. While a question is open it is put off
// and not blocked, so that polling goes on while a person thinks.
func (t *Terminal) do(s *stream, output func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.asking && s.terminal {
		if t.held = append(t.held, output); len(t.held) >= maxHeld {
			t.release()
		}
		return
	}
	t.hideProgress()
	output()
	t.showProgress()
}

func (t *Terminal) release() {
	for _, output := range t.held {
		output()
	}
	t.held = nil
}

func (t *Terminal) write(s *stream, text string) {
	if _, err := io.WriteString(s, text); err != nil && s == t.out && t.failed == nil {
		t.failed = err
	}
}

func (t *Terminal) breakLine() {
	if t.midLine {
		t.midLine = false
		t.write(t.out, "\n")
	}
}

// streamReply prints a piece of a reply: at once on a terminal, else in whole
// lines, so that a log that merges both streams stays readable.
func (t *Terminal) streamReply(piece string) {
	t.reply += piece
	ready := len(strings.TrimSuffix(t.reply, "\r")) // its \n may be in the next piece
	if !t.out.terminal {
		if !strings.Contains(piece, "\n") {
			return
		}
		ready = strings.LastIndexByte(t.reply, '\n') + 1
	}
	if ready > 0 {
		t.write(t.out, display.EscapeText(t.reply[:ready]))
		t.midLine, t.reply = t.reply[ready-1] != '\n', t.reply[ready:]
	}
}

func (t *Terminal) endReply() {
	if t.reply != "" {
		t.streamReply("\n")
	}
	t.breakLine()
}
