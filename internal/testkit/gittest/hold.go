package gittest

import (
	"bufio"
	"os/exec"
	"sync"
)

// WaitingHook is a hook that keeps a command of Hold running.
const WaitingHook = "#!/bin/sh\necho waiting\nuntil [ -e .git/released ]; do sleep 0.02; done\nrm .git/released\n"

// Hold starts git, and returns once it has reached a WaitingHook. Calling finish lets it end.
func (r Repo) Hold(args ...string) (finish func()) {
	r.t.Helper()
	cmd := exec.Command("git", args...)
	cmd.Dir = r.Dir
	stderr, err := cmd.StderrPipe()
	r.Must(err)
	r.Must(cmd.Start())
	finish = sync.OnceFunc(func() {
		r.Write(".git/released", "")
		r.Must(cmd.Wait())
	})
	r.t.Cleanup(finish)
	line, _ := bufio.NewReader(stderr).ReadString('\n')
	r.Expect(line, "waiting\n")
	return finish
}
