// Command bench times the built hypervigilant beside its peers, and prints Markdown tables that say which
// targets are met. The App Server is the real one; the model is a stand-in that answers at once.
// It runs on Linux, through `make bench`.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

type section struct {
	name  string
	run   func(*bench)
	needs []string // programs from the system
}

var sections = []section{
	{"saves", saves, nil},
	{"cold", cold, nil},
	{"replay", replay, nil},
	{"idle", idle, nil},
	{"network", network, []string{"sshfs"}},
	{"start", start, []string{"tar", "gzip"}},
	{"shapes", shapes, nil},
	{"masking", masking, nil},
	{"tools", tools, []string{"rg"}},
	{"messages", messages, nil},
	{"git", commits, nil},
	{"review", review, nil},
	{"fix", fixes, nil},
	{"inbox", inboxPage, []string{"chromium"}},
	{"editors", editors, nil},
	{"memory", remembering, nil},
	{"turns", turns, nil},
	{"service", service, nil},
	{"commands", commands, nil},
}

// bench is what the sections share.
type bench struct {
	report
	*server
	ctx      context.Context
	dir      string // scratch
	program  string
	peers    string
	history  string
	trees    map[string]*tree
	cleanups []func()
}

func main() {
	b := &bench{trees: map[string]*tree{}}
	only := flag.String("only", "", "sections to run, separated by commas; all by default")
	flag.StringVar(&b.program, "program", "bin/hypervigilant", "the built command")
	flag.StringVar(&b.peers, "peers", "", "the folder that `make bench` installs the peers in")
	flag.StringVar(&b.history, "history", ".", "the repository whose history is replayed")
	flag.Parse()
	defer func() {
		switch r := recover().(type) {
		case nil:
		case failure:
			fmt.Fprintln(os.Stderr, "bench:", r.error)
			os.Exit(1)
		default:
			panic(r)
		}
	}()
	b.run(pick(*only))
}

func pick(only string) []section {
	var names []string
	for _, s := range sections {
		names = append(names, s.name)
	}
	wanted := names
	if only != "" {
		wanted = strings.Split(only, ",")
	}
	var picked []section
	for _, name := range wanted {
		i := slices.Index(names, name)
		if i < 0 {
			fail("there is no section %q; choose from %s", name, strings.Join(names, ","))
		}
		for _, program := range sections[i].needs {
			if _, err := exec.LookPath(program); err != nil {
				fail("the section %s needs %s: install it (Debian: chromium, ripgrep, sshfs, openssh-sftp-server), or pick others with ONLY=", name, program)
			}
		}
		picked = append(picked, sections[i])
	}
	return picked
}

func (b *bench) run(picked []section) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	b.ctx, b.dir = ctx, must(os.MkdirTemp("", "hypervigilant-bench-"))
	defer func() { _ = os.RemoveAll(b.dir) }()
	// A copy of its own tells this run's detached workers from anyone else's.
	b.exec(".", "cp", b.program, b.dir)
	b.program = filepath.Join(b.dir, filepath.Base(b.program))
	check(errors.Join(os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull), os.Setenv("XDG_STATE_HOME", filepath.Join(b.dir, "state"))))
	b.server = startServer(ctx, filepath.Join(b.dir, "server"))
	defer b.close()

	began := time.Now()
	for _, s := range picked {
		started, busy := time.Now(), b.busy()
		b.heading(s.name)
		b.scoped(func() { s.run(b) })
		fmt.Printf("\n%s took %s; the machine was %.0f%% busy just before.\n", s.name, show(time.Since(started)), busy)
	}
	fmt.Printf("\n%d of %d targets met, in %s.\n", b.met, b.targets, time.Since(began).Round(time.Second))
}

// scoped runs work, and then ends whatever it started.
func (b *bench) scoped(work func()) {
	outer := b.cleanups
	b.cleanups = nil
	defer func() {
		for _, cleanup := range slices.Backward(b.cleanups) {
			cleanup()
		}
		b.cleanups = outer
	}()
	work()
}

func (b *bench) later(cleanup func()) { b.cleanups = append(b.cleanups, cleanup) }

func (b *bench) sleep(d time.Duration) {
	select {
	case <-time.After(d):
	case <-b.ctx.Done():
		fail("interrupted")
	}
}

// failure ends the run: a figure that could not be taken is never printed.
type failure struct{ error }

func fail(format string, args ...any) { check(fmt.Errorf(format, args...)) }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
