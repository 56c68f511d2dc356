package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// serviceRest stands for the ten minutes after which the service lets its server go.
const serviceRest = 15 * time.Second

// service measures the whole product, its own server included, on the local backend.
func service(b *bench) {
	b.scoped(func() { serviceAtWork(b) })
	b.scoped(func() { serviceAtRest(b) })
}

func serviceAtWork(b *bench) {
	code := b.addToService(b.notes(1_000), "--commits")
	code.installHooks()
	notes := []*project{b.addToService(b.folder(1_000), ""), b.addToService(b.folder(1_000), "")}
	path := code.cold()
	reviewOne := func() time.Duration {
		code.appendTo(path)
		return code.timed("review --dirty")()
	}
	row(b, "`review` of one file, starting a server", median(5, reviewOne), atMost(900*ms))

	s := b.startService()
	for _, p := range notes {
		p.turn(s, p.cold())
	}
	row(b, "Commit to model, with the service", median(11, func() time.Duration {
		code.appendTo(path)
		return code.timeCommit(s, path)
	}), atMost(150*ms))
	row(b, "`review` of one file, on the service's server", median(11, reviewOne), atMost(300*ms))

	working := time.Now()
	row(b, "Three projects of 1,000 notes: memory, with the server", memoryWithChildren(s.cmd.Process.Pid), atMost(260*mB))
	b.await(s.output, working, "server rests")
	row(b, "The same, after a rest", memoryWithChildren(s.cmd.Process.Pid), atMost(80*mB))
}

func serviceAtRest(b *bench) {
	for range 10 {
		b.addToService(b.folder(1_000), "")
	}
	s := b.startService()
	b.sleep(rest)
	began, before := time.Now(), s.cpu()
	b.sleep(20 * time.Second)
	row(b, "Ten projects of 1,000 notes: idle CPU, of one core", 100*percent(s.cpu()-before)/percent(time.Since(began)), atMost(percent(1.5)))
}

func (b *bench) addToService(t *tree, flags string) *project {
	p := b.newProject(t, b.rig.URL)
	p.useLocalBackend()
	p.do("service add " + flags)
	b.later(func() { p.do("service remove") })
	return p
}

func (b *bench) startService() *process {
	s := b.spawn(b.dir, b.program, "service", "run", "--rest", serviceRest.String())
	if ready := b.await(s.output, s.started, "Watching"); strings.Contains(ready.text, " of ") {
		fail("%s", b.exec(b.dir, b.program, "service", "list"))
	}
	return s
}

// memoryWithChildren is what a process and all that it has started hold in memory now.
func memoryWithChildren(pid int) size {
	total := size(numbersAfter(fmt.Sprintf("/proc/%d/status", pid), "VmRSS:")[0] << 10)
	statuses, _ := filepath.Glob("/proc/[0-9]*/status")
	for _, file := range statuses {
		status, _ := os.ReadFile(file) // the process may have ended
		if bytes.Contains(status, fmt.Appendf(nil, "\nPPid:\t%d\n", pid)) {
			total += memoryWithChildren(must(strconv.Atoi(filepath.Base(filepath.Dir(file)))))
		}
	}
	return total
}
