package letta

import (
	"context"
	"errors"
)

// defaultConversation stands for the agent itself: a model set on it changes the agent.
const defaultConversation = "default"

// Conversation is one thread of an agent.
type Conversation struct {
	ID       string   `json:"id"`
	Title    string   `json:"summary"`
	Model    string   `json:"model"` // empty when it uses the agent's
	Archived bool     `json:"archived"`
	Tags     []string `json:"tags"`

	Description string `json:"description"` // on Letta Cloud only
}

// Note is the one that Keep stored, unless somebody has replaced it.
func (c Conversation) Note() string {
	if len(c.Tags) == 2 {
		return c.Tags[1]
	}
	return c.Description
}

// CreateConversation starts a conversation. An empty model is the agent's.
func (c *Client) CreateConversation(ctx context.Context, agentID, title, model string) (string, error) {
	if c.opts.LockStore != nil {
		unlock, err := c.opts.LockStore(ctx)
		if err != nil {
			return "", err
		}
		defer unlock()
	}
	f, err := c.call(ctx, command{Type: "conversation_create", Body: body{AgentID: agentID, Title: title, Model: model}})
	if err != nil {
		return "", err
	}
	return f.Conversation.ID, nil
}

// Conversations lists an agent's conversations, newest first. Only a local agent store lists archived ones.
func (c *Client) Conversations(ctx context.Context, agentID string) ([]Conversation, error) {
	var all []Conversation
	page := query{AgentID: agentID, Limit: listPage}
	for {
		f, err := c.call(ctx, command{Type: "conversation_list", Query: page})
		if err != nil {
			return nil, err
		}
		all = append(all, f.Conversations...)
		if len(f.Conversations) < listPage || page.After == all[len(all)-1].ID {
			return all, nil
		}
		page.After = all[len(all)-1].ID
	}
}

// Archive marks a conversation as finished.
func (c *Client) Archive(ctx context.Context, id string) error {
	_, err := c.call(ctx, command{Type: "conversation_update", ConversationID: id, Body: body{Archived: true}})
	return err
}

// Keep stores text and a note outside the messages, where no summary can take them. On a local agent store they
// are the conversation's tags. Letta Cloud has no tags and lists all messages, so there only a note is
// stored, as the description.
func (c *Client) Keep(ctx context.Context, id, text, note string) error {
	kept := body{Description: note}
	switch {
	case c.local && note == "":
		kept = body{Tags: []string{text}}
	case c.local:
		kept = body{Tags: []string{text, note}}
	case note == "":
		return nil
	}
	_, err := c.call(ctx, command{Type: "conversation_update", ConversationID: id, Body: kept})
	return err
}

// blame finds out whether err means that the conversation is gone: the server's own words then
// name an agent, or nothing.
func (c *Client) blame(ctx context.Context, conversationID string, err error) error {
	_, lookup := c.call(ctx, command{Type: "conversation_retrieve", ConversationID: conversationID})
	if errors.Is(lookup, ErrConversationGone) {
		return lookup
	}
	return err
}
