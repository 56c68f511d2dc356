package main

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// patience is how long anything may take before it counts as missed.
const patience = 2 * time.Minute

// feed is what a program printed, or the model was sent, with the time of each piece.
type feed struct {
	mu      sync.Mutex
	entries []entry
	ended   atomic.Bool
}

type entry struct {
	at   time.Time
	text string
}

func (f *feed) add(at time.Time, text string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.entries = append(f.entries, entry{at, text})
}

// find returns the first entry from then on that holds text.
func (f *feed) find(then time.Time, text string) (entry, bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, e := range f.entries {
		if !e.at.Before(then) && strings.Contains(e.text, text) {
			return e, true
		}
	}
	return entry{}, false
}

func (b *bench) await(f *feed, then time.Time, text string) entry {
	for deadline := time.Now().Add(patience); ; b.sleep(10 * ms) {
		hopeless := f.ended.Load() || time.Now().After(deadline)
		if e, ok := f.find(then, text); ok {
			return e
		} else if hopeless {
			first, _ := f.find(then, "")
			fail("%q did not come; what did: %.500s", text, first.text)
		}
	}
}

// exec runs a program that must succeed, and returns what it printed.
func (b *bench) exec(dir string, argv ...string) string {
	output, _ := b.expect(0, dir, argv...)
	return output
}

// timer returns a measurement of a program that must succeed.
func (b *bench) timer(dir string, argv ...string) func() time.Duration {
	return func() time.Duration {
		_, took := b.expect(0, dir, argv...)
		return took
	}
}

func (b *bench) expect(code int, dir string, argv ...string) (string, time.Duration) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(b.ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	began := time.Now()
	err := cmd.Run()
	took := time.Since(began)
	if cmd.ProcessState.ExitCode() != code {
		fail("%s: %v, where %d was expected: %s%.500s", strings.Join(argv, " "), err, code, &stderr, &stdout)
	}
	return stdout.String(), took
}

// process runs until it is stopped, or its scope ends.
type process struct {
	cmd     *exec.Cmd
	started time.Time
	output  *feed
	stop    func()
}

func (b *bench) spawn(dir string, argv ...string) *process {
	p := &process{cmd: exec.Command(argv[0], argv[1:]...), output: &feed{}}
	lines := bufio.NewScanner(must(p.cmd.StdoutPipe()))
	lines.Buffer(nil, 16<<20)
	p.cmd.Dir, p.cmd.Stderr, p.started = dir, p.cmd.Stdout, time.Now()
	check(p.cmd.Start())
	go func() {
		defer p.output.ended.Store(true)
		for lines.Scan() {
			p.output.add(time.Now(), lines.Text())
		}
	}()
	p.stop = sync.OnceFunc(func() {
		_ = p.cmd.Process.Signal(os.Interrupt)
		defer time.AfterFunc(2*time.Second, func() { _ = p.cmd.Process.Kill() }).Stop()
		_ = p.cmd.Wait()
	})
	b.later(p.stop)
	return p
}

// stopWorkers ends the detached workers that this run's hooks started.
func (b *bench) stopWorkers() {
	links, _ := filepath.Glob("/proc/[0-9]*/exe")
	for _, link := range links {
		if program, _ := os.Readlink(link); program == b.program {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(link)))
			if worker, err := os.FindProcess(pid); err == nil {
				_ = worker.Kill()
			}
		}
	}
}

// proc returns the numbers that follow label in one of the process's files under /proc.
func (p *process) proc(file, label string) []int64 {
	return numbersAfter(fmt.Sprintf("/proc/%d/%s", p.cmd.Process.Pid, file), label)
}

func numbersAfter(file, label string) (numbers []int64) {
	_, rest, _ := strings.Cut(string(must(os.ReadFile(file))), label)
	for word := range strings.FieldsSeq(rest) {
		n, _ := strconv.ParseInt(word, 10, 64)
		numbers = append(numbers, n)
	}
	return numbers
}

// cpu includes that of the programs that it ran.
func (p *process) cpu() time.Duration {
	stat := p.proc("stat", ") ")
	return time.Duration(stat[11]+stat[12]+stat[13]+stat[14]) * 10 * ms
}

func (p *process) peakMemory() size { return size(p.proc("status", "VmHWM:")[0] << 10) }

// written counts all that it passed to write calls: files, sockets and the terminal.
func (p *process) written() size { return size(p.proc("io", "wchar:")[0]) }

// busy is the share of all cores that is in use while the benchmark does nothing.
func (b *bench) busy() percent {
	sample := func() (idle, all int64) {
		ticks := numbersAfter("/proc/stat", "cpu")[:8]
		for _, n := range ticks {
			all += n
		}
		return ticks[3] + ticks[4], all
	}
	idleBefore, allBefore := sample()
	b.sleep(time.Second)
	idle, all := sample()
	return 100 - 100*percent(idle-idleBefore)/percent(all-allBefore)
}
