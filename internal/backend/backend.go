// Package backend keeps a connection to the App Server that a configuration names, and owns that
// server for the local and cloud backends.
package backend

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/url"
	"strings"

	"hypervigilant/internal/backend/runtime"
	"hypervigilant/internal/config"
	"hypervigilant/internal/letta"
)

var errClosed = fmt.Errorf("%w: the program is stopping", letta.ErrDisconnected)

// Options say which backend to use.
type Options struct {
	Connection config.Connection
	Credential string // the Cloud key or the remote server's token
	Borrow     bool   // use a server that another of this user's commands lends, if there is one
}

// Backend is safe for concurrent use.
type Backend struct {
	opts    Options
	runtime runtime.Runtime
	lender  bool  // it outlasts other commands, so they use its server and it uses none of theirs
	pool    *Pool // if set, it owns the server
	open    context.Context
	close   context.CancelFunc

	lock     chan struct{} // a mutex that can be waited for under a context; it guards the rest
	server   *runtime.Server
	client   *letta.Client
	giveBack func() // ends the loan of another's server; nil without one
}

// New starts and dials nothing.
func New(opts Options) (*Backend, error) {
	b := &Backend{opts: opts, lock: make(chan struct{}, 1)}
	if opts.Connection.Backend != config.BackendRemote {
		var err error
		if b.runtime, err = runtime.Find(); err != nil {
			return nil, err
		}
	}
	b.open, b.close = context.WithCancel(context.Background())
	return b, nil
}

// Lend has a server that is started from now on offered to others. Call it before Client.
func (b *Backend) Lend() { b.lender = true }

// Share takes the server from pool, unless that is nil. Call it before Client.
func (b *Backend) Share(pool *Pool) { b.pool = pool }

// Client returns the live client. After a lost connection it dials again, and first replaces an
// owned server: a fresh one has no half-done turn to wait for.
func (b *Backend) Client(ctx context.Context) (*letta.Client, error) {
	select {
	case b.lock <- struct{}{}:
		defer func() { <-b.lock }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if b.open.Err() != nil {
		return nil, errClosed
	}
	var shared *sharedServer
	if b.pool != nil && b.opts.Connection.Backend != config.BackendRemote {
		if shared = b.pool.serverFor(b.agents()); shared == nil {
			return nil, errClosed
		}
		shared.use()
	}
	if b.client != nil && b.client.Err() == nil {
		return b.client, nil
	}
	lost := b.client
	b.release()

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(b.open, cancel)()
	var err error
	b.client, err = b.dial(ctx, shared, lost)
	return b.client, err
}

// dial connects to the remote server, to the pool's, to one that is lent, or to one that it starts.
func (b *Backend) dial(ctx context.Context, shared *sharedServer, lost *letta.Client) (client *letta.Client, err error) {
	conn := b.opts.Connection
	opts := letta.Options{Timeout: conn.RequestTimeout.Duration()}
	dial := func(at runtime.Address) (*letta.Client, error) {
		opts.URL, opts.Token, opts.Dir = at.URL, at.Token, at.WorkDir
		return letta.Dial(ctx, opts)
	}
	if conn.Backend == config.BackendRemote {
		address, err := socketURL(conn.URL)
		if err != nil {
			return nil, err
		}
		return dial(runtime.Address{URL: address, Token: b.opts.Credential})
	}

	agents := b.agents()
	if agents.Store != "" {
		opts.LockStore = func(ctx context.Context) (func(), error) { return runtime.LockStore(ctx, agents.Store) }
	}
	if shared != nil {
		return shared.connect(ctx, lost, func() (*runtime.Server, error) { return b.start(ctx) }, dial)
	}
	if b.opts.Borrow && !b.lender {
		if lent, giveBack, ok := b.runtime.Borrow(agents); ok {
			if client, err := dial(lent); err == nil {
				b.giveBack = giveBack
				return client, nil
			}
			giveBack()
		}
	}
	if b.server, err = b.start(ctx); err != nil {
		return nil, err
	}
	return dial(b.server.Address)
}

func (b *Backend) agents() runtime.Agents {
	if b.opts.Connection.Backend == config.BackendLocal {
		return runtime.Agents{Store: runtime.Store()}
	}
	return runtime.Agents{CloudKey: b.opts.Credential}
}

func (b *Backend) start(ctx context.Context) (*runtime.Server, error) {
	if limit := b.opts.Connection.StartupTimeout.Duration(); limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, fmt.Errorf("connection.startup_timeout_ms ran out after %s", limit))
		defer cancel()
	}
	server, err := b.runtime.Serve(ctx, b.agents())
	if err != nil || !b.lender && b.pool == nil {
		return server, err
	}
	if err := b.runtime.Lend(server, b.agents()); err != nil {
		server.Close()
		return nil, err
	}
	return server, nil
}

// Close ends the connection and an owned server, also while that is starting.
func (b *Backend) Close() {
	b.close()
	b.lock <- struct{}{}
	defer func() { <-b.lock }()
	b.release()
}

func (b *Backend) release() {
	if b.client != nil {
		b.client.Close()
	}
	if b.server != nil {
		b.server.Close()
	}
	if b.giveBack != nil {
		b.giveBack()
	}
	b.client, b.server, b.giveBack = nil, nil, nil
}

// socketURL turns a configured URL into that of the WebSocket. A path is a proxy's prefix.
func socketURL(configured string) (string, error) {
	u, err := url.Parse(configured)
	if err != nil {
		return "", err
	}
	u.Host = strings.ToLower(u.Host) // Go sends LOCALHOST through a proxy, but not localhost
	u.Scheme = strings.Replace(u.Scheme, "http", "ws", 1)
	u.Path = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/ws") + "/ws"
	return u.String(), nil
}

// Key names where a connection's agents live. Conversation ids mean nothing under another key.
func Key(conn config.Connection) string {
	switch conn.Backend {
	case config.BackendRemote:
		return "remote:" + strings.TrimRight(conn.URL, "/")
	case config.BackendLocal:
		return fmt.Sprintf("local:%.8x", sha256.Sum256([]byte(runtime.Store())))
	}
	return "cloud"
}
