package letta

import (
	"context"
	"encoding/json"
	"iter"
	"slices"
	"strings"
)

const historyPage = 50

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

// Messages pages through a conversation, newest first: a result comes before its call. A local agent
// store lists only what is still in the model's context, not what it has summarised to make room.
func (c *Client) Messages(ctx context.Context, conversationID string) iter.Seq2[Message, error] {
	return c.history(ctx, conversationID, false)
}

// UserMessages is Messages without what the agent said and did. After a lost connection the server may still
// hold a message in a queue, so one that is missing counts as not sent only once Session.Settle has returned.
func (c *Client) UserMessages(ctx context.Context, conversationID string) iter.Seq2[Message, error] {
	return c.history(ctx, conversationID, true)
}

func (c *Client) history(ctx context.Context, conversationID string, onlyUser bool) iter.Seq2[Message, error] {
	return func(yield func(Message, error) bool) {
		page := query{Limit: historyPage}
		if onlyUser && c.local { // Letta Cloud filters after the limit, so a page could be empty with more behind it
			page.Types = []string{"user_message"}
		}
		for {
			f, err := c.call(ctx, command{Type: "conversation_messages_list", ConversationID: conversationID, Query: page})
			if err != nil {
				yield(Message{}, c.blame(ctx, conversationID, err))
				return
			}
			listed, next := c.wholePage(f)
			for i := range listed {
				for _, m := range listed[i].entries() {
					if (!onlyUser || m.Kind == UserMessage) && !yield(m, nil) {
						return
					}
				}
			}
			if next == "" || next == page.Before {
				return
			}
			page.Before = next
		}
	}
}

// wholePage returns a page's entries and the cursor of the next, or "". On Letta Cloud a stored message is any
// number of entries, while the App Server counts entries: it may cut the last message short, and it takes a
// short page for the end. So that message is left to the next page, and only an empty page is the end.
func (c *Client) wholePage(f *frame) (listed []wireMessage, next string) {
	listed = f.Messages
	switch {
	case len(listed) == 0 || c.local && !f.HasMore:
		return listed, ""
	case c.local || len(listed) < historyPage:
		return listed, f.NextBefore
	}
	if last := slices.IndexFunc(listed, func(m wireMessage) bool { return m.ID == f.NextBefore }); last > 0 {
		listed = listed[:last]
	}
	return listed, listed[len(listed)-1].ID
}

func (m *wireMessage) entries() []Message {
	switch m.Type {
	case "user_message":
		own := slices.DeleteFunc(m.Content, func(part string) bool { return strings.HasPrefix(part, "<system-reminder>") })
		return []Message{{Kind: UserMessage, ID: m.OTID, Text: own.String()}}
	case "assistant_message":
		return []Message{{Kind: AssistantMessage, Text: m.Content.String()}}
	case "tool_return_message":
		var results []Message
		for _, r := range slices.Backward(m.results()) {
			results = append(results, Message{Kind: ToolResult, CallID: r.CallID, Text: r.Return.String(), IsError: r.Status == "error"})
		}
		return results
	}
	var calls []Message
	for _, call := range slices.Backward(m.calls()) {
		calls = append(calls, Message{Kind: ToolCall, CallID: call.ID, Tool: call.Name, Input: json.RawMessage(call.Arguments)})
	}
	return calls
}
