package service

import (
	"context"
	"strings"

	"hypervigilant/inbox"
	"hypervigilant/internal/event"
)

// InboxAddress is where the running service serves the inbox, with the secret. It is "" when none runs.
func InboxAddress() string {
	dir, err := Dir()
	if err != nil {
		return ""
	}
	return readStatus(dir).Inbox
}

// serveInbox takes the port, and serves the page until stop is called.
func (s *service) serveInbox(ctx context.Context) (stop func(), err error) {
	server, err := inbox.Listen(inbox.Options{Dir: s.dir, Port: s.opts.Port, Projects: s.inboxProjects})
	if err != nil {
		return nil, err
	}
	s.inbox = server.URL()
	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		if err := server.Serve(ctx); err != nil {
			s.say(event.Warning, "the inbox has stopped: "+err.Error())
		}
	}()
	return func() {
		cancel()
		awaitAll(ended)
	}, nil
}

// inboxProjects may be called by any goroutine.
func (s *service) inboxProjects() (projects []inbox.Project) {
	for _, m := range *s.shown.Load() {
		p, e := m.status()
		projects = append(projects, inbox.Project{Name: p.Name, Root: p.Root, Engine: e, Running: p.isWatched(),
			Trouble: strings.TrimSpace(p.Trouble + "\n" + p.Cure)})
	}
	return projects
}
