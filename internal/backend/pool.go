package backend

import (
	"context"
	"slices"
	"sync"
	"time"

	"hypervigilant/internal/backend/runtime"
	"hypervigilant/internal/clock"
	"hypervigilant/internal/letta"
)

// healthTimeout is how long a shared server may take to answer before it counts as hung. No project's own
// timeout decides that, or one project's setting could end the turns of the others.
const healthTimeout = 10 * time.Second

// Pool owns one server for each agent store and each Cloud key, for any number of Backends. A server starts when
// one of them needs it, is lent to this user's other commands, and ends after a rest.
//
// Each Backend has a socket of its own, so closing one ends only its own turns.
type Pool struct {
	rest    time.Duration
	onRest  func()
	open    context.Context
	close   context.CancelFunc
	resting sync.WaitGroup

	mu      sync.Mutex
	servers map[runtime.Agents]*sharedServer
}

// NewPool starts no server. It calls onRest when it has let one go.
func NewPool(rest time.Duration, onRest func()) *Pool {
	p := &Pool{rest: rest, onRest: onRest, servers: map[runtime.Agents]*sharedServer{}}
	p.open, p.close = context.WithCancel(context.Background())
	return p
}

// Close ends every server.
func (p *Pool) Close() {
	p.mu.Lock()
	p.close()
	p.mu.Unlock()
	p.resting.Wait()
}

// serverFor is nil once the pool is closed.
func (p *Pool) serverFor(agents runtime.Agents) *sharedServer {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.open.Err() != nil {
		return nil
	}
	if p.servers[agents] == nil {
		s := new(sharedServer)
		p.servers[agents] = s
		p.resting.Go(func() { p.endWhenRested(s) })
	}
	return p.servers[agents]
}

func (p *Pool) endWhenRested(s *sharedServer) {
	for clock.Sleep(p.open, time.Now().Add(p.rest/10), nil) == nil {
		if s.stopIfRested(p.rest) {
			p.onRest()
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stop()
}

// sharedServer is the place of one server in a pool.
type sharedServer struct {
	mu      sync.Mutex      // held while the server starts or stops
	server  *runtime.Server // nil at rest
	clients []*letta.Client // dialled to it
	used    time.Time
}

// use puts the rest off.
func (s *sharedServer) use() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.used = time.Now()
}

// connect dials the server, after starting it if there is none that works. Lost is the caller's last client, or nil.
func (s *sharedServer) connect(ctx context.Context, lost *letta.Client, start func() (*runtime.Server, error),
	dial func(runtime.Address) (*letta.Client, error),
) (client *letta.Client, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// A fresh server has no half-done turn to wait for, but that is not worth the turns of others.
	if s.server != nil && (slices.Contains(s.clients, lost) && !s.isInUse() || s.isDown(ctx)) {
		s.stop()
	}
	if s.server == nil {
		if s.server, err = start(); err != nil {
			return nil, err
		}
	}
	s.used = time.Now()
	if client, err = dial(s.server.Address); err == nil {
		s.clients = append(slices.DeleteFunc(s.clients, func(c *letta.Client) bool { return c.Err() != nil }), client)
	}
	return client, err
}

// The methods below need s.mu, except stopIfRested.

func (s *sharedServer) isInUse() bool {
	return slices.ContainsFunc(s.clients, (*letta.Client).IsBusy) || s.server.IsBorrowed()
}

func (s *sharedServer) isDown(ctx context.Context) bool {
	at := s.server.Address
	client, err := letta.Dial(ctx, letta.Options{URL: at.URL, Token: at.Token, Dir: at.WorkDir, Timeout: healthTimeout})
	if err == nil {
		client.Close()
	}
	return err != nil && ctx.Err() == nil
}

func (s *sharedServer) stopIfRested(rest time.Duration) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.server == nil {
		return false
	}
	if s.isInUse() {
		s.used = time.Now()
	}
	if time.Since(s.used) < rest || !s.server.EndLease(rest) {
		return false
	}
	s.stop()
	return true
}

func (s *sharedServer) stop() {
	for _, client := range s.clients {
		client.Close()
	}
	if s.server != nil {
		s.server.Close()
	}
	s.server, s.clients = nil, nil
}
