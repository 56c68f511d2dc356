package deliver

import (
	"context"
	"iter"

	"hypervigilant/internal/letta"
	"hypervigilant/internal/store"
)

// Agent is whoever answers our messages. Its methods are safe for concurrent use.
type Agent interface {
	// Connect makes sure that the agent and its model are there, and able to work. It comes before each turn.
	Connect(ctx context.Context) (letta.Model, error)
	// Create starts a conversation, and returns its id.
	Create(ctx context.Context, title string) (string, error)
	// Open takes a conversation for one attempt at a job.
	Open(ctx context.Context, job *store.Job, opts letta.SessionOptions) (Session, error)
	// Sent lists the messages that a conversation holds from its user, newest first.
	Sent(ctx context.Context, conversation string) iter.Seq2[letta.Message, error]
	// Close ends the connection, and a server that was started for it.
	Close()
}

// Session is an open conversation. It runs one turn at a time.
type Session interface {
	// Send runs a turn, and aborts it if ctx ends. The outcome says how far a failed one came.
	Send(ctx context.Context, messageID, text string) (letta.Outcome, error)
	// Settle waits out a turn that the server began by itself. Without one it returns nil.
	Settle(ctx context.Context) (*letta.Outcome, error)
	// CanRejoin reports that a message sent again under its id gets the answer of its first turn.
	CanRejoin() bool
	// Summarise replaces the history by a summary, and returns that.
	Summarise(ctx context.Context) (string, error)
	Close()
}
