//go:build unix

package testscripts

import "syscall"

func init() { commands["shell"] = shell }

// shell starts an interactive bash that controls its terminal, and so has jobs.
func shell(w *world, neg bool, args []string) {
	w.need(!neg && len(args) == 1, "shell NAME")
	w.onTerminal(args[0], []string{"HISTFILE=", "bash", "--norc", "--noediting", "-i"}, func(p *process) {
		p.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	})
}
