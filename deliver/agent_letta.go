package deliver

import (
	"context"
	"iter"
	"sync"

	"hypervigilant/internal/backend"
	"hypervigilant/internal/letta"
	"hypervigilant/internal/store"
)

// LettaAgent is the real Agent, on an App Server.
type LettaAgent struct {
	*backend.Backend
	id, handle string

	mu       sync.Mutex
	verified *letta.Client // the connection on which model was looked up
	model    letta.Model
}

// NewLettaAgent contacts nobody. An empty handle leaves the model to the agent.
func NewLettaAgent(server *backend.Backend, id, handle string) *LettaAgent {
	return &LettaAgent{Backend: server, id: id, handle: handle}
}

// Connect looks the agent and the model up once for each connection. A model that a person runs is
// measured each time, since it may have been stopped, or started with another window.
func (a *LettaAgent) Connect(ctx context.Context) (letta.Model, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	client, err := a.Client(ctx)
	if err != nil || client == a.verified && !a.model.IsSerial() {
		return a.model, err
	}
	model := a.model
	if client != a.verified {
		if model, err = a.Verify(ctx, a.id, a.handle); err != nil {
			return model, err
		}
		if err := client.LoadModels(ctx); err != nil {
			return model, err
		}
	}
	if model, err = a.Measure(ctx, model); err == nil {
		a.verified, a.model = client, model
	}
	return model, err
}

// Create starts a conversation with the configured model.
func (a *LettaAgent) Create(ctx context.Context, title string) (string, error) {
	client, err := a.Client(ctx)
	if err != nil {
		return "", err
	}
	return client.CreateConversation(ctx, a.id, title, a.handle)
}

// Open registers the turn's tools with the server.
func (a *LettaAgent) Open(ctx context.Context, _ *store.Job, opts letta.SessionOptions) (Session, error) {
	client, err := a.Client(ctx)
	if err != nil {
		return nil, err
	}
	opts.AgentID, opts.Model = a.id, a.handle
	session, err := client.Open(ctx, opts)
	if err != nil {
		return nil, err
	}
	return session, nil
}

// Sent pages through the server's history.
func (a *LettaAgent) Sent(ctx context.Context, conversation string) iter.Seq2[letta.Message, error] {
	client, err := a.Client(ctx)
	if err != nil {
		return func(yield func(letta.Message, error) bool) { yield(letta.Message{}, err) }
	}
	return client.UserMessages(ctx, conversation)
}
