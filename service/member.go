package service

import (
	"context"
	"errors"
	"path/filepath"
	"sync"
	"time"

	"hypervigilant/engine"
	"hypervigilant/engine/project"
	"hypervigilant/internal/backend"
	"hypervigilant/internal/clock"
	"hypervigilant/internal/config"
	"hypervigilant/internal/event"
	"hypervigilant/internal/notify"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
)

const (
	// A project that has stopped is tried again after a tenth of the time that it has been so, within these bounds.
	minRetryPause = 500 * time.Millisecond
	maxRetryPause = 10 * time.Second
	// hungAfter is how long a folder may take to show its configuration.
	hungAfter = 5 * time.Second
)

// member keeps one project running. Whatever touches the project's folder happens on the member's own goroutine,
// so a drive that hangs holds up nobody else.
type member struct {
	entry   Entry
	servers *backend.Pool
	events  event.Sink
	changed func()
	stop    context.CancelFunc
	ended   chan struct{}

	mu       sync.Mutex
	name     string
	settings config.Notify    // as last loaded
	engine   *engine.Engine   // nil while the project cannot be loaded or is not trusted
	ready    bool             // that engine runs, and misses no change
	failure  error            // why it last stopped, until it is ready again
	since    time.Time        // when it stopped
	notifier *notify.Notifier // tells of that, if it lasts
}

func startMember(ctx context.Context, entry Entry, servers *backend.Pool, events event.Sink, changed func()) *member {
	m := &member{entry: entry, servers: servers, events: events, changed: changed, ended: make(chan struct{}),
		name: filepath.Base(entry.Root), settings: config.Default().Notify}
	ctx, m.stop = context.WithCancel(ctx)
	go func() {
		defer changed()
		defer close(m.ended)
		defer m.update(m.endFailure)
		for err := m.run(ctx); ctx.Err() == nil; err = m.run(ctx) {
			pause := min(max(m.fail(err)/10, minRetryPause), maxRetryPause)
			if clock.Sleep(ctx, time.Now().Add(pause), nil) != nil {
				return
			}
		}
	}()
	return m
}

func (m *member) run(ctx context.Context) error {
	e, err := m.load()
	if m.update(func() { m.engine = e }); err != nil {
		return err
	}
	if err := store.CheckUnowned(e.Project().StateDir); err != nil {
		return err
	}
	task, secrets := engine.Serve, e.Project().Secrets()
	if m.entry.Commits {
		task = engine.ServeCommits
	}
	if err = e.Run(ctx, task); errors.Is(err, store.ErrOwned) {
		return err
	}
	return problem.New(problem.Cure(err), "%s", secrets.Mask("", err.Error())) // such a run ends only by an error
}

func (m *member) load() (*engine.Engine, error) {
	hung := time.AfterFunc(hungAfter, func() { m.fail(engine.NotAnswering(m.entry.Root)) })
	defer hung.Stop()
	p, err := project.Load(m.entry.Root, m.entry.Config)
	if err != nil {
		return nil, err
	}
	m.update(func() { m.name, m.settings = p.Config.Project, p.Config.Notify })
	if p, err = p.AsTrusted(); err != nil {
		return nil, err
	}
	return engine.New(p, engine.Options{Events: m.hear, Servers: m.servers, Background: true}), nil
}

// hear passes the engine's events on. The word that everything is watched is left to the service.
func (m *member) hear(e event.Event) {
	if e.Kind == event.Watching {
		m.update(func() {
			m.name, m.ready = e.Project, true
			m.endFailure()
		})
		e.Kind, e.Text = event.Info, "Ready in "+m.entry.Root
	}
	m.events(e)
}

// fail records why the project has stopped, says so if that is news, and returns how long it has been stopped.
func (m *member) fail(err error) (lasted time.Duration) {
	m.update(func() {
		if m.failure == nil {
			m.since = time.Now()
		}
		if m.failure == nil || m.failure.Error() != err.Error() {
			m.events(event.Event{Kind: event.Waiting, Time: time.Now(), Project: m.name, Text: problem.Sentences(err)})
		}
		m.ready, m.failure, lasted = false, err, time.Since(m.since)
		if m.notifier == nil {
			m.notifier = m.newNotifier()
		}
		if errors.Is(err, store.ErrOwned) { // the other process delivers
			m.notifier.Obstacle("")
		} else {
			m.notifier.Obstacle(problem.Sentences(err))
		}
	})
	return lasted
}

// newNotifier runs no command for a project that has no trusted configuration. It needs m.mu.
func (m *member) newNotifier() *notify.Notifier {
	if m.engine != nil {
		return m.engine.Notifier()
	}
	name, settings := m.name, m.settings.InService()
	settings.Command = ""
	return notify.New(notify.Options{Notify: settings, Project: name, Warn: func(text string) {
		m.events(event.Event{Kind: event.Warning, Time: time.Now(), Project: name, Text: text})
	}})
}

// endFailure needs m.mu.
func (m *member) endFailure() {
	if m.notifier != nil {
		go m.notifier.Close()
	}
	m.failure, m.notifier = nil, nil
}

func (m *member) update(change func()) {
	defer m.changed()
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
}

func (m *member) hasEnded() bool {
	select {
	case <-m.ended:
		return true
	default:
		return false
	}
}

// status also gives the engine, or nil.
func (m *member) status() (Project, *engine.Engine) {
	m.mu.Lock()
	defer m.mu.Unlock()
	p, trouble := Project{Entry: m.entry, Name: m.name, State: Starting}, m.failure
	if trouble != nil {
		p.State = Stopped
	} else if m.ready {
		if p.State, trouble = Watching, m.engine.Obstacle(); trouble != nil {
			p.State = Waiting
		}
	}
	if trouble != nil {
		p.Trouble, p.Cure = trouble.Error(), problem.Cure(trouble)
	}
	return p, m.engine
}
