// Package service watches all of a user's projects in one process.
//
// The service is a set of engines, each in its own Engine.Run, which share their servers. Nobody is there to ask, so
// each obeys what its user has trusted. A project that fails is tried again, and the others go on (member.go).
//
// Commands and the service meet only in two files of the user's folder. Commands write the list of projects, which
// the service follows (projects.go). The service writes how each of them fares (status.go).
package service

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"hypervigilant/internal/backend"
	"hypervigilant/internal/clock"
	"hypervigilant/internal/display"
	"hypervigilant/internal/event"
	"hypervigilant/internal/problem"
)

const (
	// projectsCheck is how often the list of projects is read.
	projectsCheck = 500 * time.Millisecond
	// startPatience is how long anything waits for one project to start or to stop.
	startPatience = 15 * time.Second
	// lockPatience outlasts the moment for which `service list` holds the service's lock.
	lockPatience = 200 * time.Millisecond
)

// Options say how the service runs.
type Options struct {
	Events event.Sink    // gets the events of every project, and the service's own, which name none
	Rest   time.Duration // after this long without work, a server is let go
	Port   int           // of the inbox; 0 for the last one, or any that is free
}

// service is one Run. One goroutine calls its methods.
type service struct {
	opts    Options
	dir     string
	servers *backend.Pool
	members []*member
	shown   atomic.Pointer[[]*member] // a copy of members, for the inbox
	inbox   string                    // its address
	woken   chan struct{}

	began     time.Time
	written   []Project // to the status file
	announced string    // the last line about what is watched
	complaint string    // the last one about its own files
}

// Run serves the added projects until ctx ends. A user has one service at a time.
func Run(ctx context.Context, opts Options) error {
	dir, err := makeDir()
	if err != nil {
		return err
	}
	unlock, err := lockRun(ctx, dir)
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := readProjects(dir); err != nil {
		return err
	}
	s := &service{opts: opts, dir: dir, woken: make(chan struct{}, 1), began: time.Now()}
	s.servers = backend.NewPool(opts.Rest, s.rested)
	defer s.servers.Close()
	s.shown.Store(new([]*member))
	stopInbox, err := s.serveInbox(ctx)
	if err != nil {
		return err
	}
	defer stopInbox()
	defer s.awaitMembers()
	for {
		err := s.followProjects(ctx)
		s.complain(errors.Join(err, s.report()))
		if err := clock.Sleep(ctx, clock.Beat(time.Now(), projectsCheck), s.woken); err != nil {
			return err
		}
	}
}

func lockRun(ctx context.Context, dir string) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	lock := flock.New(filepath.Join(dir, runLock))
	if _, err := lock.TryLockContext(ctx, lockRetry); errors.Is(err, context.DeadlineExceeded) {
		return nil, problem.New("One service watches all your projects: `hypervigilant service add` gives it another.",
			"the service is already running (pid %d)", readStatus(dir).PID)
	} else if err != nil {
		return nil, err
	}
	_ = os.Remove(filepath.Join(dir, statusFile)) // if the last service left one, it is no longer true
	return func() { _ = lock.Unlock() }, nil
}

// followProjects starts and stops members until they match the list. While that cannot be read, they stay.
func (s *service) followProjects(ctx context.Context) error {
	entries, err := readProjects(s.dir)
	if err != nil {
		return err
	}
	s.members = slices.DeleteFunc(s.members, (*member).hasEnded)
	for _, m := range s.members {
		if !slices.Contains(entries, m.entry) {
			m.stop()
		}
	}
	for _, entry := range entries {
		if !slices.ContainsFunc(s.members, func(m *member) bool { return m.entry.isFor(entry) }) {
			s.members = append(s.members, startMember(ctx, entry, s.servers, s.opts.Events, s.wake))
		}
	}
	s.shown.Store(new(slices.Clone(s.members)))
	return nil
}

func (s *service) awaitMembers() {
	var ended []chan struct{}
	for _, m := range s.members {
		ended = append(ended, m.ended)
	}
	awaitAll(ended...)
}

// awaitAll leaves behind what hangs on a drive. The state is safe, as after a kill.
func awaitAll(ended ...chan struct{}) {
	expired := time.After(startPatience)
	for _, end := range ended {
		select {
		case <-end:
		case <-expired:
			return
		}
	}
}

// report writes the status when it has changed, and then says how many projects are watched.
func (s *service) report() (err error) {
	projects, watched := make([]Project, len(s.members)), 0
	for i, m := range s.members {
		if projects[i], _ = m.status(); projects[i].isWatched() {
			watched++
		}
	}
	if s.written == nil || !slices.Equal(projects, s.written) {
		status := storedStatus{Status{Running: true, PID: os.Getpid(), Projects: projects}, s.inbox}
		if err = writeJSON(filepath.Join(s.dir, statusFile), status); err == nil {
			s.written = projects
		}
	}
	isStarting := slices.ContainsFunc(projects, func(p Project) bool { return p.State == Starting })
	if isStarting && (s.announced != "" || time.Since(s.began) < startPatience) {
		return err
	}
	line := "Watching " + display.Count(watched, "project")
	if watched < len(projects) {
		line = fmt.Sprintf("Watching %d of %s; `hypervigilant service list` says why.", watched, display.Count(len(projects), "project"))
	}
	if line != s.announced {
		s.announced = line
		s.say(event.Watching, line)
	}
	return err
}

func (s *service) complain(err error) {
	last := s.complaint
	if s.complaint = ""; err != nil {
		s.complaint = err.Error()
	}
	if s.complaint != "" && s.complaint != last {
		s.say(event.Warning, s.complaint)
	}
}

// Any goroutine may call the methods below.

func (s *service) wake() {
	select {
	case s.woken <- struct{}{}:
	default:
	}
}

func (s *service) rested() {
	debug.FreeOSMemory()
	s.say(event.Info, "The Letta server rests until there is work.")
}

func (s *service) say(kind event.Kind, text string) {
	s.opts.Events(event.Event{Kind: kind, Time: time.Now(), Text: text})
}
