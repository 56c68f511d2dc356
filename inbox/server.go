// Package inbox is the page on which a person reads and answers what the agent has found, in all their projects.
//
// The server renders each view as a whole page (page.go, and a file for each view), and calls only the engine.
// A WebSocket tells the browser that something has changed (live.go); its script then fetches the page again
// and patches what differs. Buttons post forms (actions.go). Start with server.go, and guard.go for who gets in.
package inbox

import (
	"context"
	"errors"
	"net"
	"net/http"
	"sync"
	"time"

	"hypervigilant/engine"
)

// Project is one of those that the page shows.
type Project struct {
	Name, Root string
	Engine     *engine.Engine // nil while it cannot be loaded
	Trouble    string         // "" when there is none
	Running    bool           // Engine has a Run in this process, which delivers messages
}

// Options says what to serve, and where.
type Options struct {
	Dir      string           // a private folder that keeps the address, so that an open page outlasts a restart
	Port     int              // 0 for the last one, or else any that is free
	Projects func() []Project // called often, from any goroutine
}

// Server serves the page on loopback.
type Server struct {
	projects func() []Project
	address  address
	listener net.Listener
	tickets  sync.Map // when each expires
	overdue  overdue
	live     live

	ctx  context.Context // of Serve: an action goes on when its tab is closed
	work sync.WaitGroup  // messages that are being delivered
}

// Listen takes the port. Nothing is answered before Serve.
func Listen(opts Options) (*Server, error) {
	listener, address, err := listen(opts.Dir, opts.Port)
	if err != nil {
		return nil, err
	}
	return &Server{projects: opts.Projects, address: address, listener: listener, live: live{projects: opts.Projects}}, nil
}

// URL is the page's address, with its secret.
func (s *Server) URL() string { return s.address.url() }

// Serve answers until ctx ends, and then returns nil once the actions under way have stopped.
func (s *Server) Serve(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer s.work.Wait()
	defer cancel()
	s.ctx = ctx
	server := &http.Server{Handler: s.guard(s.routes()), ReadHeaderTimeout: time.Minute,
		BaseContext: func(net.Listener) context.Context { return ctx }}
	s.work.Go(func() {
		<-ctx.Done()
		grace, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_ = server.Shutdown(grace) // a browser holds spare connections open, which Close then ends
		_ = server.Close()
	})
	if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", s.view("findings", (*page).loadFindings))
	mux.Handle("GET /timeline", s.view("timeline", (*page).loadTimeline))
	mux.Handle("GET /lessons", s.view("lessons", (*page).loadLessons))
	mux.Handle("GET /status", s.view("status", (*page).loadStatus))
	mux.Handle("GET /web/{file}", http.FileServerFS(files))
	mux.Handle("GET /live", &s.live)
	mux.HandleFunc("POST /do/{action}", s.act)
	mux.HandleFunc("POST /ticket", s.issueTicket)
	return mux
}
