package standin

import (
	"encoding/json"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Request is what the model is asked in one step.
type Request struct {
	Arrived      time.Time
	Model        string // without the provider
	Agent        string // empty when the server asks for a summary
	Conversation string
	Messages     []Message // the whole context, oldest first
	Tools        []Tool
	Body         []byte // as it arrived
}

// Message is a part of the model's context.
type Message struct {
	Role string // system, user, assistant or tool
	Text string // without the reminders that the server adds
}

// Tool is a tool on offer.
type Tool struct {
	Name string
	JSON json.RawMessage // its whole definition
}

// Prompt is the message that began this turn.
func (r Request) Prompt() string {
	if i := r.turnStart(); i >= 0 {
		return r.Messages[i].Text
	}
	return ""
}

// Results are the tool results of this turn so far. There are none in its first step.
func (r Request) Results() []string {
	var results []string
	for _, m := range r.Messages[r.turnStart()+1:] {
		if m.Role == "tool" {
			results = append(results, m.Text)
		}
	}
	return results
}

// ToolNames lists the tools on offer, sorted.
func (r Request) ToolNames() []string {
	var names []string
	for _, t := range r.Tools {
		names = append(names, t.Name)
	}
	slices.Sort(names)
	return names
}

func (r Request) turnStart() int {
	for i, m := range slices.Backward(r.Messages) {
		if m.Role == "user" && m.Text != "" {
			return i
		}
	}
	return -1
}

// content is a string or a list of parts.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(c))
	}
	var parts []struct{ Text string }
	err := json.Unmarshal(data, &parts)
	for _, part := range parts {
		if !strings.HasPrefix(part.Text, "<system-reminder>") {
			*c += content(part.Text)
		}
	}
	return err
}

// The server names both in the system prompt.
var (
	agentID        = regexp.MustCompile(`agent-local-[0-9a-f-]+`)
	conversationID = regexp.MustCompile(`local-conv-\d+`)
)

func readRequest(body io.Reader, arrived time.Time) (Request, error) {
	data, err := io.ReadAll(body)
	if err != nil {
		return Request{}, err
	}
	var wire struct {
		Model    string
		Messages []struct {
			Role    string
			Content content
		}
		Tools []json.RawMessage
	}
	if err := json.Unmarshal(data, &wire); err != nil {
		return Request{}, err
	}
	r := Request{Arrived: arrived, Model: wire.Model, Tools: readTools(wire.Tools), Body: data}
	for _, m := range wire.Messages {
		r.Messages = append(r.Messages, Message{m.Role, string(m.Content)})
	}
	if len(r.Messages) > 0 {
		r.Agent, r.Conversation = agentID.FindString(r.Messages[0].Text), conversationID.FindString(r.Messages[0].Text)
	}
	if r.Agent == "" && len(r.Tools) > 0 { // an agent with a memory folder is named only in a reminder
		r.Agent, r.Conversation = string(agentID.Find(data)), string(conversationID.Find(data))
	}
	return r, nil
}

// readTools takes OpenAI's shape and Letta Cloud's.
func readTools(definitions []json.RawMessage) []Tool {
	var tools []Tool
	for _, definition := range definitions {
		var t struct {
			Name     string
			Function struct{ Name string }
		}
		_ = json.Unmarshal(definition, &t) // a nameless tool fails whatever checks it
		tools = append(tools, Tool{t.Name + t.Function.Name, definition})
	}
	return tools
}
