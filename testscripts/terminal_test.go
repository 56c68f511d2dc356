package testscripts

import (
	"io"
	"strings"

	"github.com/creack/pty"
)

func init() {
	commands["terminal"] = terminal
	commands["paste"] = paste
	commands["type"] = typeLine
	commands["end-input"] = endInput
}

// terminal is start with stdin and stderr on a pseudo-terminal. Its screen stands for stderr.
func terminal(w *world, neg bool, args []string) {
	w.need(!neg && len(args) > 1, "terminal NAME PROGRAM [ARG]...")
	w.onTerminal(args[0], args[1:], func(*process) {})
}

func (w *world) onTerminal(name string, program []string, adjust func(*process)) {
	screen, tty, err := pty.Open()
	w.Check(err)
	defer tty.Close()
	w.Defer(func() { _ = screen.Close() })
	p := &process{cmd: w.prepare(program), keyboard: screen}
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = tty, &p.stdout, tty
	adjust(p)
	w.launch(name, p)
	go func() { _, _ = io.Copy(&p.stderr, screen) }()
}

func typeLine(w *world, neg bool, args []string) {
	w.need(!neg && len(args) > 1 && w.process(args[0]).keyboard != nil, "type NAME TEXT..., after terminal NAME")
	_, err := io.WriteString(w.process(args[0]).keyboard, strings.Join(args[1:], " ")+"\r")
	w.Check(err)
}

// paste types each argument as a line, all at once.
func paste(w *world, neg bool, args []string) {
	w.need(len(args) > 1, "paste NAME LINE...")
	typeLine(w, neg, []string{args[0], strings.Join(args[1:], "\r")})
}

// endInput presses Ctrl-D.
func endInput(w *world, neg bool, args []string) {
	w.need(!neg && len(args) == 1 && w.process(args[0]).keyboard != nil, "end-input NAME, after terminal NAME")
	_, err := io.WriteString(w.process(args[0]).keyboard, "\x04")
	w.Check(err)
}
