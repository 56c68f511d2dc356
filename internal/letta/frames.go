package letta

import (
	"encoding/json"
	"errors"
	"strings"

	"hypervigilant/internal/event"
)

// scope names the conversation that a frame is about.
type scope struct {
	AgentID        string `json:"agent_id"`
	ConversationID string `json:"conversation_id"`
}

// frame is anything that the server sends. Its Type says which fields are set.
type frame struct {
	Type      string `json:"type"`
	RequestID string `json:"request_id"`
	Runtime   scope  `json:"runtime"`
	Error     string `json:"error"`

	// Answers to commands.
	Success       bool            `json:"success"`
	Accepted      bool            `json:"accepted"`
	Duplicate     *bool           `json:"duplicate_owner_live"` // present, with either value, when the id was known
	Agent         Agent           `json:"agent"`
	Agents        []Agent         `json:"agents"`
	Conversation  Conversation    `json:"conversation"`
	Conversations []Conversation  `json:"conversations"`
	Models        []modelEntry    `json:"entries"`
	Providers     []providerEntry `json:"providers"`
	Handles       []string        `json:"available_handles"`
	Messages      []wireMessage   `json:"messages"`
	HasMore       bool            `json:"has_more"`
	NextBefore    string          `json:"next_before"`
	Version       string          `json:"letta_code_version"`
	Backend       string          `json:"backend"`
	StartDir      string          `json:"boot_working_directory"`
	Capabilities  struct {
		ToolPolicy bool `json:"runtime_tool_policy"`
	} `json:"capabilities"`
	Compaction struct {
		Summary string `json:"summary"`
	} `json:"compaction"`
	Reflection struct {
		Trigger string `json:"trigger"`
	} `json:"reflection_settings"`

	// Events of a turn.
	Delta      wireMessage  `json:"delta"`
	Loop       loopStatus   `json:"loop_status"`
	Queue      []queuedItem `json:"queue"`
	StopReason string       `json:"stop_reason"`
	RunID      string       `json:"run_id"`
	Approval   wireCall     `json:"request"`
	wireCall
}

type loopStatus struct {
	Status     string          `json:"status"`
	MessageIDs json.RawMessage `json:"client_message_ids_by_run_id"` // long, and seldom needed
}

type queuedItem struct {
	Paused bool `json:"paused"`
}

type wireCall struct {
	CallID   string          `json:"tool_call_id"`
	ToolName string          `json:"tool_name"`
	Input    json.RawMessage `json:"input"`
}

type modelEntry struct {
	Handle   string `json:"handle"`
	Settings struct {
		ContextWindow int `json:"context_window"`
	} `json:"updateArgs"`
}

// wireMessage is a piece of a running turn, or an entry of a conversation's history.
type wireMessage struct {
	Type       string         `json:"message_type"`
	ID         string         `json:"id"` // on Letta Cloud, shared by the entries of one stored message
	OTID       string         `json:"otid"`
	Content    prose          `json:"content"`
	Call       wireToolCall   `json:"tool_call"`
	Calls      []wireToolCall `json:"tool_calls"`
	Results    []wireResult   `json:"tool_returns"`
	StopReason string         `json:"stop_reason"`
	Message    string         `json:"message"`
	Retryable  bool           `json:"retryable"`
	APIError   failure        `json:"api_error"`
	Compaction struct {
		MessagesLeft int `json:"messages_count_after"`
	} `json:"compaction_stats"`
	ContextTokens int64 `json:"context_tokens"` // unlike Usage, with the part that the provider had cached
	event.Usage
	wireResult
}

type wireResult struct {
	CallID string `json:"tool_call_id"`
	Return prose  `json:"tool_return"`
	Status string `json:"status"`
}

type wireToolCall struct {
	ID        string `json:"tool_call_id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

func (m *wireMessage) calls() []wireToolCall {
	if len(m.Calls) == 0 && m.Call.ID != "" {
		return []wireToolCall{m.Call}
	}
	return m.Calls
}

// results prefers the list: beside it, the single fields hold only the first result of a step.
func (m *wireMessage) results() []wireResult {
	if len(m.Results) == 0 {
		return []wireResult{m.wireResult}
	}
	return m.Results
}

// prose is text that arrives as a string from Letta Cloud and as a list of parts from a local store.
type prose []string

func (p *prose) UnmarshalJSON(data []byte) error {
	var whole string
	if json.Unmarshal(data, &whole) == nil {
		*p = prose{whole}
		return nil
	}
	var parts []struct {
		Text string `json:"text"`
	}
	_ = json.Unmarshal(data, &parts) // any other shape holds no text
	for _, part := range parts {
		*p = append(*p, part.Text)
	}
	return nil
}

func (p prose) String() string { return strings.Join(p, "") }

// parseFrame skips a field of an unexpected type: frames that we do not know reuse our field names.
func parseFrame(data []byte) (*frame, error) {
	f := new(frame)
	err := json.Unmarshal(data, f)
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !mistyped {
		return nil, err
	}
	return f, nil
}
