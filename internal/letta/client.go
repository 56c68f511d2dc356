// Package letta is a client for the Letta App Server's WebSocket protocol.
//
// A Client is one socket, and is never redialled. A Session on it runs the turns of one conversation
// with tools that execute in this program.
package letta

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"

	"hypervigilant/internal/problem"
)

const (
	defaultTimeout = 30 * time.Second
	maxPingPeriod  = 10 * time.Second
	maxFrame       = 256 << 20 // a page of history holds whole messages
)

// Options say how to reach a server.
type Options struct {
	URL   string // ws or wss, with the path
	Token string
	// Dir is the working directory of conversations, on the server's machine. The server obeys
	// settings and hooks that it finds there, so it must be empty. Without it, a system folder is used.
	Dir string
	// Timeout is how long the server may take over a command, or stay silent when pinged.
	Timeout time.Duration
	// LockStore, if set, is held while a conversation is created.
	LockStore func(context.Context) (unlock func(), err error)
}

// Client is a connection to an App Server. It is safe for concurrent use.
type Client struct {
	opts    Options
	conn    *websocket.Conn
	version string
	local   bool            // the agents live in a store on the server's machine
	alive   context.Context // its cause says why the connection ended
	end     context.CancelCauseFunc
	lastID  atomic.Int64
	writing sync.Mutex

	mu      sync.Mutex
	waiting map[string]chan *frame   // by request id
	open    map[string]*subscription // by conversation id
	spoilt  error                    // why the connection is to end with its last session
}

// Dial connects, and refuses a server that would ignore our tool policy.
func Dial(ctx context.Context, opts Options) (*Client, error) {
	opts.Timeout = cmp.Or(opts.Timeout, defaultTimeout)
	conn, err := connect(ctx, opts)
	if err != nil {
		return nil, err
	}
	c := &Client{opts: opts, conn: conn, waiting: map[string]chan *frame{}, open: map[string]*subscription{}}
	c.alive, c.end = context.WithCancelCause(context.Background())
	go c.read()
	go c.ping()

	info, err := c.call(ctx, command{Type: "app_server_info"})
	if err == nil && !info.Capabilities.ToolPolicy {
		err = problem.Setup("Run `hypervigilant runtime install`, or upgrade the remote server.",
			"Letta Code %s is too old: it cannot withhold its built-in tools", info.Version)
	}
	if err == nil && opts.Dir == "" {
		c.opts.Dir, err = c.systemDir(ctx)
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	c.version, c.local = info.Version, info.Backend == "local"
	return c, nil
}

// systemDir picks a folder on a server where we can create none. It must exist, or the server falls
// back to the folder that it was started in, which may be the checkout. And it must not lie above
// the agents' memory, as / does, or the server denies LS, Glob and Grep of ".".
func (c *Client) systemDir(ctx context.Context) (string, error) {
	f, err := c.call(ctx, command{Type: "get_cwd_map"})
	if err != nil {
		return "", err
	}
	if strings.HasPrefix(f.StartDir, "/") {
		return "/usr/bin", nil
	}
	return `C:\Windows`, nil
}

// Version is the server's version of Letta Code.
func (c *Client) Version() string { return c.version }

// IsLocal reports that agents live in a store on the server's machine, not in Letta Cloud.
func (c *Client) IsLocal() bool { return c.local }

// Done is closed once the connection has ended.
func (c *Client) Done() <-chan struct{} { return c.alive.Done() }

// Err says why the connection ended, and is nil until then.
func (c *Client) Err() error { return context.Cause(c.alive) }

// IsBusy reports a live connection with a conversation open.
func (c *Client) IsBusy() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.Err() == nil && c.hasSessions()
}

// Close ends the connection. The server cancels any turn that runs on it.
func (c *Client) Close() { c.drop(net.ErrClosed) }

func (c *Client) drop(why error) {
	c.end(fmt.Errorf("%w: %w", ErrDisconnected, why))
	_ = c.conn.Close()
}

// dropWhenIdle lets the turns of other conversations finish first.
func (c *Client) dropWhenIdle(why error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.spoilt = why
}

// read never waits for a session, so pings are answered while a person thinks.
func (c *Client) read() {
	heard := func(string) error { return c.conn.SetReadDeadline(time.Now().Add(c.opts.Timeout)) }
	c.conn.SetPongHandler(heard)
	c.conn.SetReadLimit(maxFrame)
	for {
		_ = heard("")
		_, data, err := c.conn.ReadMessage()
		if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
			err = fmt.Errorf("it was silent for %s", c.opts.Timeout)
		}
		if err != nil {
			c.drop(err)
			return
		}
		if f, err := parseFrame(data); err == nil {
			c.route(f)
		}
	}
}

// ping finds out a server that went silent, or a socket that died while this machine slept.
func (c *Client) ping() {
	ticker := time.NewTicker(min(c.opts.Timeout/3, maxPingPeriod))
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			_ = c.conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(c.opts.Timeout)) // read sees any failure
		case <-c.Done():
			return
		}
	}
}

func (c *Client) route(f *frame) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if answer, ok := c.waiting[f.RequestID]; ok {
		delete(c.waiting, f.RequestID)
		answer <- f
		return
	}
	sub := c.open[f.Runtime.ConversationID]
	if sub != nil && sub.mailbox != nil {
		sub.mailbox.put(f)
		return
	}
	if sub != nil && f.Type == "stream_delta" {
		sub.settings = nil // a turn without a session: the next one must ask how things stand
		if f.Delta.Type == "user_message" {
			sub.foreign = f.Delta.OTID != sub.lastMessage
		}
	}
	// The server asks every socket that has had the conversation, and takes the first answer.
	if (sub == nil || sub.foreign) && f.Type == "control_request" {
		return
	}
	if reply, ok := refuseUnattended(f); ok {
		go c.send(reply)
	}
}

func (c *Client) nextID() string { return "hv-" + strconv.FormatInt(c.lastID.Add(1), 10) }

// send writes a command. A failure ends the connection, which is how callers learn of it.
func (c *Client) send(cmd command) {
	c.writing.Lock()
	defer c.writing.Unlock()
	_ = c.conn.SetWriteDeadline(time.Now().Add(c.opts.Timeout))
	if err := c.conn.WriteJSON(cmd); err != nil {
		c.drop(err)
	}
}

// call sends a command and waits for its answer. The server ignores a command that it dislikes.
func (c *Client) call(ctx context.Context, cmd command) (*frame, error) {
	return c.callWithin(ctx, time.After(c.opts.Timeout), cmd)
}

// callWithin gives the connection up when expired fires. Nil never does.
func (c *Client) callWithin(ctx context.Context, expired <-chan time.Time, cmd command) (*frame, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	cmd.RequestID = c.nextID()
	answer := make(chan *frame, 1)
	c.mu.Lock()
	c.waiting[cmd.RequestID] = answer
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.waiting, cmd.RequestID)
	}()

	c.send(cmd)
	select {
	case f := <-answer:
		if !f.Success && !f.Accepted {
			return f, commandError(cmd.Type, f.Error)
		}
		return f, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-expired:
		c.drop(fmt.Errorf("it did not answer %s within %s", cmd.Type, c.opts.Timeout))
	case <-c.Done():
	}
	return nil, c.Err()
}
