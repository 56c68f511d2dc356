package letta

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"slices"
	"strings"
)

const (
	// defaultConversation stands for the agent itself: a model set on it changes the agent.
	defaultConversation = "default"
	historyPage         = 50
)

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

// Kind says what a Message is.
type Kind string

// The comments name the fields that each kind sets.
const (
	UserMessage      Kind = "user"        // ID, Text
	AssistantMessage Kind = "assistant"   // Text
	ToolCall         Kind = "tool_call"   // CallID, Tool, Input
	ToolResult       Kind = "tool_result" // CallID, Text, IsError
)

// Message is an entry of a conversation's history.
type Message struct {
	Kind    Kind
	ID      string // as given to Send
	Text    string
	CallID  string
	Tool    string
	Input   json.RawMessage
	IsError bool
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

// Conversations lists all of an agent's conversations, archived ones too.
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

// Archive marks a conversation as finished. It is still listed.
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

// Messages pages through a conversation, newest first: a result comes before its call. A local agent
// store lists only what is still in the model's context, not what it has summarised to make room.
func (c *Client) Messages(ctx context.Context, conversationID string) iter.Seq2[Message, error] {
	return c.history(ctx, conversationID, nil)
}

// UserMessages is Messages without what the agent said and did.
func (c *Client) UserMessages(ctx context.Context, conversationID string) iter.Seq2[Message, error] {
	return c.history(ctx, conversationID, []string{"user_message"})
}

// HasMessage reports whether a message stands in the conversation. After a lost connection the server
// may still hold it in a queue, so the answer counts only once Session.Settle has returned.
func (c *Client) HasMessage(ctx context.Context, conversationID, messageID string) (bool, error) {
	for m, err := range c.UserMessages(ctx, conversationID) {
		if err != nil || m.ID == messageID {
			return err == nil, err
		}
	}
	return false, nil
}

func (c *Client) history(ctx context.Context, conversationID string, types []string) iter.Seq2[Message, error] {
	return func(yield func(Message, error) bool) {
		page := query{Limit: historyPage, Types: types}
		for {
			f, err := c.call(ctx, command{Type: "conversation_messages_list", ConversationID: conversationID, Query: page})
			if err != nil {
				yield(Message{}, c.blame(ctx, conversationID, err))
				return
			}
			for i := range f.Messages {
				for _, m := range f.Messages[i].entries() {
					if !yield(m, nil) {
						return
					}
				}
			}
			if !f.HasMore || f.NextBefore == page.Before {
				return
			}
			page.Before = f.NextBefore
		}
	}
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

func (m *wireMessage) entries() []Message {
	switch m.Type {
	case "user_message":
		own := slices.DeleteFunc(m.Content, func(part string) bool { return strings.HasPrefix(part, "<system-reminder>") })
		return []Message{{Kind: UserMessage, ID: m.OTID, Text: own.String()}}
	case "assistant_message":
		return []Message{{Kind: AssistantMessage, Text: m.Content.String()}}
	case "tool_return_message":
		return []Message{{Kind: ToolResult, CallID: m.CallID, Text: m.Return.String(), IsError: m.Status == "error"}}
	}
	var calls []Message
	for _, call := range slices.Backward(m.calls()) {
		calls = append(calls, Message{Kind: ToolCall, CallID: call.ID, Tool: call.Name, Input: json.RawMessage(call.Arguments)})
	}
	return calls
}
