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
}

// Backend is safe for concurrent use.
type Backend struct {
	opts    Options
	runtime runtime.Runtime
	open    context.Context
	close   context.CancelFunc

	turn   chan struct{} // a mutex that can be waited for under a context; it guards the rest
	server *runtime.Server
	client *letta.Client
}

// New starts and dials nothing.
func New(opts Options) (*Backend, error) {
	b := &Backend{opts: opts, turn: make(chan struct{}, 1)}
	if opts.Connection.Backend != config.BackendRemote {
		var err error
		if b.runtime, err = runtime.Find(); err != nil {
			return nil, err
		}
	}
	b.open, b.close = context.WithCancel(context.Background())
	return b, nil
}

// Client returns the live client. After a lost connection it dials again, and first replaces an
// owned server: a fresh one has no half-done turn to wait for.
func (b *Backend) Client(ctx context.Context) (*letta.Client, error) {
	select {
	case b.turn <- struct{}{}:
		defer func() { <-b.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if b.open.Err() != nil {
		return nil, errClosed
	}
	if b.client != nil && b.client.Err() == nil {
		return b.client, nil
	}
	b.release()

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(b.open, cancel)()
	opts, err := b.reach(ctx)
	if err != nil {
		return nil, err
	}
	opts.Timeout = b.opts.Connection.RequestTimeout.Duration()
	b.client, err = letta.Dial(ctx, opts)
	return b.client, err
}

// reach says where the server is, and starts it if it is ours.
func (b *Backend) reach(ctx context.Context) (letta.Options, error) {
	conn := b.opts.Connection
	if conn.Backend == config.BackendRemote {
		address, err := socketURL(conn.URL)
		return letta.Options{URL: address, Token: b.opts.Credential}, err
	}

	var opts letta.Options
	agents := runtime.Agents{CloudKey: b.opts.Credential}
	if conn.Backend == config.BackendLocal {
		agents = runtime.Agents{Store: runtime.Store()}
		opts.LockStore = func(ctx context.Context) (func(), error) { return runtime.LockStore(ctx, agents.Store) }
	}
	if limit := conn.StartupTimeout.Duration(); limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, fmt.Errorf("connection.startup_timeout_ms ran out after %s", limit))
		defer cancel()
	}
	server, err := b.runtime.Serve(ctx, agents)
	if err != nil {
		return opts, err
	}
	b.server = server
	opts.URL, opts.Token, opts.Dir = server.URL, server.Token, server.WorkDir
	return opts, nil
}

// Close ends the connection and an owned server, also while that is starting.
func (b *Backend) Close() {
	b.close()
	b.turn <- struct{}{}
	defer func() { <-b.turn }()
	b.release()
}

func (b *Backend) release() {
	if b.client != nil {
		b.client.Close()
	}
	if b.server != nil {
		b.server.Close()
	}
	b.client, b.server = nil, nil
}

// socketURL turns a configured URL into that of the WebSocket. A path is a proxy's prefix.
func socketURL(configured string) (string, error) {
	u, err := url.Parse(configured)
	if err != nil {
		return "", err
	}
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
