package letta

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"time"

	"hypervigilant/internal/event"
	"hypervigilant/internal/tool"
)

// maxSubscriptions bounds what a client remembers when each file has a conversation.
const maxSubscriptions = 256

// SessionOptions say how a conversation's turns run.
type SessionOptions struct {
	AgentID        string
	ConversationID string
	Model          string        // empty keeps the conversation's
	Window         int           // the model's, in tokens, for the server to go by; 0 keeps what the conversation has
	Tools          tool.Box      // may be nil
	Builtins       []string      // the server's own tools to offer, which Tools approves
	MaxSteps       int           // answers of the model in a turn; 0 is no limit
	Timeout        time.Duration // for a turn, less the time spent in Approve; 0 is no limit
	OnReply        func(text string)
}

// Outcome is what a turn came to.
type Outcome struct {
	MessageID string
	Reply     string
	ToolCalls int
	Usage     event.Usage

	// Sizes in tokens: what the model was given in its first and last step, and the conversation after that.
	FirstPrompt, LastPrompt, Context int64
	Summarised                       bool // the server replaced part of the conversation by a summary
	// Wanted estimates the largest prompt that the tools' results called for, whatever the provider then kept of it.
	Wanted int64
}

// subscription is what the server has been told about a conversation on this socket.
type subscription struct {
	settings *settings // nil when it must be told again
	model    string
	window   int
	mailbox  *mailbox // nil while no session is open

	lastMessage string // the id of the last one that we sent
	foreign     bool   // the turn under way is another client's, such as that of `ask` beside a watcher
}

// Session runs the turns of one conversation, one at a time. It is not safe for concurrent use.
type Session struct {
	client   *Client
	opts     SessionOptions
	scope    scope
	settings *settings
	mailbox  *mailbox
	state    serverState
	sent     string // the id of its last message
	failed   bool
}

// Open takes a conversation for its turns. It costs no round trip when the last session on this
// connection had the same tools and model, and ended well.
func (c *Client) Open(ctx context.Context, opts SessionOptions) (*Session, error) {
	if opts.ConversationID == "" || opts.ConversationID == defaultConversation {
		return nil, fmt.Errorf("%w: %q is not a conversation of ours", ErrConversationGone, opts.ConversationID)
	}
	var specs []tool.Spec
	if opts.Tools != nil {
		specs = opts.Tools.Specs()
	}
	s := &Session{
		client: c, opts: opts, scope: scope{opts.AgentID, opts.ConversationID},
		settings: newSettings(c.opts.Dir, specs, opts.Builtins), mailbox: newMailbox(),
	}
	told, err := c.subscribe(s)
	if err != nil {
		return nil, err
	}
	if err := s.start(ctx, told); err != nil {
		s.failed = true
		s.Close()
		return nil, err
	}
	return s, nil
}

// subscribe directs the conversation's frames to s, and returns what the server was told before.
func (c *Client) subscribe(s *Session) (subscription, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var told subscription
	if old := c.open[s.scope.ConversationID]; old != nil {
		told = *old
	}
	if told.mailbox != nil {
		return told, fmt.Errorf("conversation %s is already open", s.scope.ConversationID)
	}
	if len(c.open) >= maxSubscriptions {
		maps.DeleteFunc(c.open, func(_ string, sub *subscription) bool { return sub.mailbox == nil })
	}
	c.open[s.scope.ConversationID] = &subscription{settings: s.settings, model: s.opts.Model, window: s.opts.Window, mailbox: s.mailbox}
	return told, nil
}

func (s *Session) start(ctx context.Context, told subscription) error {
	if !reflect.DeepEqual(told.settings, s.settings) {
		start := command{Type: "runtime_start", AgentID: s.scope.AgentID, ConversationID: s.scope.ConversationID, settings: s.settings}
		if _, err := s.client.call(ctx, start); err != nil {
			return s.explain(ctx, err)
		}
	}
	if s.opts.Model != "" && s.opts.Model != told.model {
		if _, err := s.client.call(ctx, command{Type: "update_model", Runtime: s.scope, Payload: payload{Model: s.opts.Model}}); err != nil {
			return err
		}
		told.window = 0
	}
	if s.opts.Window == 0 || s.opts.Window == told.window {
		return nil
	}
	// Both would stay as they were when the agent or the conversation was made.
	limits := body{Window: s.opts.Window, LongestReply: s.opts.Window}
	_, err := s.client.call(ctx, command{Type: "conversation_update", ConversationID: s.scope.ConversationID, Body: limits})
	return err
}

// explain replaces err when the key, the agent or the conversation is gone. The agent comes first, as a new
// conversation is no cure for it.
func (s *Session) explain(ctx context.Context, err error) error {
	if _, lookup := s.client.Agent(ctx, s.scope.AgentID); errors.Is(lookup, ErrAgentNotFound) || errors.Is(lookup, ErrUnauthorized) {
		return lookup
	}
	return s.client.blame(ctx, s.scope.ConversationID, err)
}

// Close gives the conversation back.
func (s *Session) Close() {
	c := s.client
	c.mu.Lock()
	defer c.mu.Unlock()
	sub := c.open[s.scope.ConversationID]
	if sub == nil || sub.mailbox != s.mailbox {
		return
	}
	sub.mailbox, sub.lastMessage = nil, s.sent
	for f := s.mailbox.take(); f != nil; f = s.mailbox.take() {
		s.state.observe(f)
		if reply, ok := refuseUnattended(f); ok {
			go c.send(reply)
		}
	}
	if s.failed || s.state.busy() {
		sub.settings, sub.model, sub.window = nil, "", 0
	}
	if c.spoilt != nil && !c.hasSessions() {
		c.drop(c.spoilt)
	}
}

// hasSessions needs c.mu.
func (c *Client) hasSessions() bool {
	for _, sub := range c.open {
		if sub.mailbox != nil {
			return true
		}
	}
	return false
}

// Settle waits out a turn that the server runs by itself, and serves its tools: a message that it runs
// again after a restart, or one that it still had queued when a socket dropped. It returns nil if no
// turn ran to an end, and a turn's error along with its outcome.
func (s *Session) Settle(ctx context.Context) (*Outcome, error) {
	t := s.newFollower(ctx, s.opts.OnReply)
	defer t.close()
	outcome, err := t.settle(ctx)
	s.failed = s.failed || err != nil
	return outcome, err
}

// CanRejoin reports a backend where a turn outlives the server, and its message is listed only after the first
// step. Sent again under the same id through another server, the message gets that turn's answer.
func (s *Session) CanRejoin() bool { return !s.client.local }

// Send runs one turn, and aborts it if ctx ends. The server takes each id once. The outcome
// says how far a failed turn came.
func (s *Session) Send(ctx context.Context, messageID, text string) (Outcome, error) {
	s.sent = messageID
	outcome, err := s.send(ctx, messageID, text)
	outcome.MessageID = messageID
	s.failed = s.failed || err != nil
	return outcome, err
}

func (s *Session) send(ctx context.Context, messageID, text string) (Outcome, error) {
	// The server would merge our message with one that is waiting.
	if err := s.awaitIdle(ctx); err != nil {
		return Outcome{}, err
	}
	// A message that has left must be aborted, so its acceptance is awaited a little beyond ctx.
	patient, stop := outlast(ctx, abortGrace)
	defer stop()
	f, err := s.client.call(patient, command{Type: "input", Runtime: s.scope, Payload: payload{
		Kind: "create_message", Toolset: s.settings.ToolPolicy.Toolset,
		Messages: []userMessage{{Role: "user", Content: text, ID: messageID}},
	}})
	switch {
	case f != nil && !f.Accepted && saysTooLarge(f.Error):
		return Outcome{}, fmt.Errorf("%w: %s", ErrRefused, f.Error)
	case err != nil:
		return Outcome{}, err
	case f.Duplicate != nil:
		return Outcome{}, ErrDuplicate
	}
	t := s.newFollower(ctx, s.opts.OnReply)
	defer t.close()
	err = t.await(ctx, messageID)
	if t.progress.stopReason == "error" {
		err = s.explain(ctx, err)
	}
	return t.progress.outcome(), err
}

// awaitIdle lets an earlier turn end, however it ends.
func (s *Session) awaitIdle(ctx context.Context) error {
	t := s.newFollower(ctx, nil)
	defer t.close()
	t.drain()
	if s.state.busy() {
		if _, err := t.settle(ctx); s.state.busy() {
			return err
		}
	}
	return cmp.Or(ctx.Err(), s.client.Err())
}

// outlast returns a context that ends some time after ctx.
func outlast(ctx context.Context, by time.Duration) (context.Context, func()) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	release := context.AfterFunc(ctx, func() { time.AfterFunc(by, cancel) })
	return later, func() {
		release()
		cancel()
	}
}
