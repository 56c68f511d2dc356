package ui

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"sync"
	"time"
)

// ErrNoAnswer means that there is no terminal to ask on, or that its input has ended.
var ErrNoAnswer = errors.New("no answer from the terminal")

// input reads lines from a terminal. Unless someone listens, it reads only while a
// question is open, so that child processes can have the terminal in between.
type input struct {
	file     *os.File
	keyboard chan struct{} // held by the open question

	mu       sync.Mutex
	reading  bool          // a goroutine is waiting for a line
	discards int           // a line that began before the last discard answers nothing
	question chan typed    // where the open question waits; nil without one
	listener chan<- string // gets the other lines; may be nil
}

type typed struct {
	line     string
	err      error
	discards int // when it began
}

func newInput(stdin io.Reader) *input {
	if file, ok := stdin.(*os.File); ok && isTerminal(file) {
		return &input{file: file, keyboard: make(chan struct{}, 1)}
	}
	return nil
}

// discard drops whatever was typed before now.
func (in *input) discard() error {
	err := flushInput(in.file)
	in.mu.Lock()
	defer in.mu.Unlock()
	in.discards++
	return err
}

// expect sends the next line to the open question. It comes before the prompt, which a person may answer at once.
func (in *input) expect() <-chan typed {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.question = make(chan typed, 1)
	in.startReading()
	return in.question
}

func (in *input) await(ctx context.Context, answer <-chan typed) (string, error) {
	select {
	case got := <-answer:
		return got.line, got.err
	case <-ctx.Done():
		in.mu.Lock()
		defer in.mu.Unlock()
		in.question = nil
		return "", ctx.Err()
	}
}

// listen sends to lines what no question takes, until ctx ends.
func (in *input) listen(ctx context.Context, lines chan<- string) {
	set := func(listener chan<- string) {
		in.mu.Lock()
		defer in.mu.Unlock()
		in.listener = listener
		in.startReading()
	}
	set(lines)
	context.AfterFunc(ctx, func() { set(nil) })
}

// startReading needs in.mu.
func (in *input) startReading() {
	if in.reading || in.question == nil && in.listener == nil {
		return
	}
	in.reading = true
	go func() {
		got := in.read()
		if !in.pass(got) && got.err != nil {
			time.Sleep(readPause)
		}
		in.mu.Lock()
		defer in.mu.Unlock()
		in.reading = false
		in.startReading()
	}()
}

// pass hands a line on, and reports whether a question took it.
func (in *input) pass(got typed) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.question != nil && (got.err != nil || got.discards == in.discards) {
		in.question <- got
		in.question = nil
		return true
	}
	if got.err == nil {
		select {
		case in.listener <- got.line:
		default:
		}
	}
	return false
}

// read takes a byte at a time, to leave no later line in a buffer that discard cannot reach.
func (in *input) read() (got typed) {
	var line []byte
	for one := make([]byte, 1); ; line = append(line, one[0]) {
		if err := in.readByte(one); err != nil {
			return typed{err: ErrNoAnswer}
		}
		if len(line) == 0 {
			in.mu.Lock()
			got.discards = in.discards
			in.mu.Unlock()
		}
		if one[0] == '\n' {
			got.line = strings.TrimSpace(string(line))
			return got
		}
	}
}

// readByte waits while the program is a background job, whose reads fail.
func (in *input) readByte(one []byte) error {
	for {
		if _, err := io.ReadFull(in.file, one); err == nil || !isBackground(in.file) {
			return err
		}
		time.Sleep(readPause)
	}
}
