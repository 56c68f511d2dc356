package testscripts

import (
	"io"
	"strings"

	"github.com/creack/pty"
)

func init() {
	commands["terminal"] = terminal
	commands["type"] = typeLine
	commands["end-input"] = endInput
}

// terminal is start with stdin and stderr on a pseudo-terminal. Its screen stands for stderr.
func terminal(w *world, neg bool, args []string) {
	w.need(!neg && len(args) > 1, "terminal NAME PROGRAM [ARG]...")
	screen, tty, err := pty.Open()
	w.Check(err)
	defer tty.Close()
	w.Defer(func() { _ = screen.Close() })
	p := &process{cmd: w.prepare(args[1:]), keyboard: screen}
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = tty, &p.stdout, tty
	w.launch(args[0], p)
	go func() { _, _ = io.Copy(&p.stderr, screen) }()
}

func typeLine(w *world, neg bool, args []string) {
	w.need(!neg && len(args) > 1 && w.process(args[0]).keyboard != nil, "type NAME TEXT..., after terminal NAME")
	_, err := io.WriteString(w.process(args[0]).keyboard, strings.Join(args[1:], " ")+"\r")
	w.Check(err)
}

// endInput presses Ctrl-D.
func endInput(w *world, neg bool, args []string) {
	w.need(!neg && len(args) == 1 && w.process(args[0]).keyboard != nil, "end-input NAME, after terminal NAME")
	_, err := io.WriteString(w.process(args[0]).keyboard, "\x04")
	w.Check(err)
}
