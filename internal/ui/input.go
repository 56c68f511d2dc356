package ui

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
)

// ErrNoAnswer means that there is no terminal to ask on, or that its input has ended.
var ErrNoAnswer = errors.New("no answer from the terminal")

// input reads lines from a terminal, only while a question is open, so that
// child processes can have it in between.
type input struct {
	file    *os.File
	turn    chan struct{} // held by the open question
	pending chan typed    // a read that a cancelled question left behind
	stale   bool
}

type typed struct {
	line string
	err  error
}

func newInput(stdin io.Reader) *input {
	if file, ok := stdin.(*os.File); ok && isTerminal(file) {
		return &input{file: file, turn: make(chan struct{}, 1)}
	}
	return nil
}

// discard drops whatever was typed before now. A read left by a cancelled
// question may hold such a line at any moment, so its next line is not trusted.
func (in *input) discard() error {
	in.stale = in.pending != nil
	return flushInput(in.file)
}

// readLine gives a stale line as an empty one, which approves nothing.
func (in *input) readLine(ctx context.Context) (string, error) {
	if in.pending == nil {
		in.pending = make(chan typed, 1)
		go func(result chan<- typed) { result <- in.read() }(in.pending)
	}
	select {
	case got := <-in.pending:
		if in.stale {
			got.line = ""
		}
		in.pending, in.stale = nil, false
		return got.line, got.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// read takes a byte at a time, to leave no later line in a buffer that discard cannot reach.
func (in *input) read() typed {
	var line []byte
	for one := make([]byte, 1); ; line = append(line, one[0]) {
		if _, err := io.ReadFull(in.file, one); err != nil {
			return typed{err: ErrNoAnswer}
		}
		if one[0] == '\n' {
			return typed{line: strings.TrimSpace(string(line))}
		}
	}
}
