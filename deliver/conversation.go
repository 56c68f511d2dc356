package deliver

import (
	"context"
	"errors"
	"fmt"

	"hypervigilant/internal/letta"
	"hypervigilant/internal/store"
)

// Conversations keeps track of each route's conversation.
type Conversations interface {
	// Find returns the route's conversation, or "" when it needs a new one.
	Find(ctx context.Context, client *letta.Client, route string) (id string, err error)
	// Title is what a new conversation is called on the server.
	Title(route string) string
	// Set records a new conversation; "" forgets the route's.
	Set(route, id string) error
}

// storedConversations are the ones of saves, scans and commits.
type storedConversations struct {
	store   *store.Store
	project string
}

func (c storedConversations) Find(_ context.Context, _ *letta.Client, route string) (string, error) {
	return c.store.Conversation(route)
}

func (c storedConversations) Title(route string) string {
	return fmt.Sprintf("Hypervigilant: %s (%s)", c.project, route)
}

func (c storedConversations) Set(route, id string) error {
	return c.store.Update(func(tx *store.Tx) error {
		if id == "" {
			return tx.ForgetConversation(route)
		}
		return errors.Join(tx.ReleaseConversation(id), tx.SetConversation(route, id))
	})
}

func (s *Sender) conversations() Conversations {
	if s.Conversations != nil {
		return s.Conversations
	}
	return storedConversations{s.Store, s.Config.Project}
}

// conversation finds or creates the one that p goes to.
func (s *Sender) conversation(ctx context.Context, client *letta.Client, p *store.Job) (string, error) {
	known := s.conversations()
	if id, err := known.Find(ctx, client, p.Route); id != "" || err != nil {
		return id, err
	}
	p.MessageID = ""
	id, err := client.CreateConversation(ctx, s.Config.AgentID, known.Title(p.Route), s.Config.Model)
	if err != nil {
		return "", err
	}
	return id, known.Set(p.Route, id)
}

// renewConversation makes the next attempt at p start a new conversation.
func (s *Sender) renewConversation(p *store.Job) error {
	p.MessageID = ""
	return s.conversations().Set(p.Route, "")
}
