// Package webpage serves a page to one person's browser on this machine. The inbox and The Doc are built on it.
//
// It listens on loopback (address.go), lets in only requests with the secret (guard.go), and tells open tabs when
// something has changed (live.go). The scripts in web are the browser's half, and are served below .page/.
package webpage

import (
	"context"
	"embed"
	"errors"
	"net"
	"net/http"
	"sync"
	"time"
)

//go:embed web
var scripts embed.FS

// Options says where to serve a page, and how to speak of it.
type Options struct {
	Name        string                // for errors, such as "the inbox"
	Cure        string                // tells someone with a wrong secret how to get the right one
	AddressFile string                // a private file that keeps the address, so that an open page outlasts a restart
	Port        int                   // 0 for the last one, or else any that is free
	WhileOpen   func(context.Context) // if set, it runs for as long as a tab is open
}

// Server serves one page.
type Server struct {
	opts     Options
	address  address
	listener net.Listener
	tickets  sync.Map // when each expires
	tabs     tabs
}

// Listen takes the port. Nothing is answered before Serve.
func Listen(opts Options) (*Server, error) {
	listener, address, err := listen(opts)
	if err != nil {
		return nil, err
	}
	return &Server{opts: opts, address: address, listener: listener, tabs: tabs{whileOpen: opts.WhileOpen}}, nil
}

// URL is the page's address, with its secret.
func (s *Server) URL() string { return s.address.url() }

// Tell lets each open tab know that something has changed.
func (s *Server) Tell() { s.tabs.tell() }

// Serve answers until ctx ends, and then returns nil. The page gets each path without the secret.
func (s *Server) Serve(ctx context.Context, page http.Handler) error {
	mux := http.NewServeMux()
	mux.Handle("/", page)
	mux.Handle("GET /.page/live", &s.tabs)
	mux.HandleFunc("POST /.page/ticket", s.issueTicket)
	mux.HandleFunc("GET /.page/{file}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, scripts, "web/"+r.PathValue("file"))
	})
	server := &http.Server{Handler: s.guard(mux), ReadHeaderTimeout: time.Minute,
		BaseContext: func(net.Listener) context.Context { return ctx }}

	stopping, stop := context.WithCancel(ctx)
	var stopped sync.WaitGroup
	defer stopped.Wait()
	defer stop()
	stopped.Go(func() {
		<-stopping.Done()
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
