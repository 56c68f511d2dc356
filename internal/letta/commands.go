package letta

import "hypervigilant/internal/tool"

// command is anything that we send. Its Type says which fields are set.
type command struct {
	Type           string      `json:"type"`
	RequestID      string      `json:"request_id,omitempty"`
	Runtime        scope       `json:"runtime,omitzero"`
	AgentID        string      `json:"agent_id,omitempty"`
	ConversationID string      `json:"conversation_id,omitempty"`
	Query          query       `json:"query,omitzero"`
	Body           body        `json:"body,omitzero"`
	Payload        payload     `json:"payload,omitzero"`
	CreateAgent    *newAgent   `json:"create_agent,omitempty"`
	Result         *toolResult `json:"result,omitempty"`
	Error          string      `json:"error,omitempty"`
	Recover        *bool       `json:"recover_approvals,omitempty"`
	Force          bool        `json:"force,omitempty"`
	Target         string      `json:"target,omitempty"`
	*settings
}

type query struct {
	AgentID string   `json:"agent_id,omitempty"`
	Limit   int      `json:"limit,omitempty"`
	Before  string   `json:"before,omitempty"`
	After   string   `json:"after,omitempty"`
	Types   []string `json:"include_return_message_types,omitempty"`
}

// body holds the fields of a conversation.
type body struct {
	AgentID  string   `json:"agent_id,omitempty"`
	Title    string   `json:"summary,omitempty"`
	Model    string   `json:"model,omitempty"`
	Archived bool     `json:"archived,omitempty"`
	Tags     []string `json:"tags,omitempty"`

	Description string `json:"description,omitempty"`

	Window       int `json:"context_window_limit,omitempty"`
	LongestReply int `json:"max_tokens,omitempty"`

	Compaction compactionSettings `json:"compaction_settings,omitzero"`
}

type compactionSettings struct {
	Mode string `json:"mode"`
}

type newAgent struct {
	Pin   bool `json:"pin_global"`
	Memfs bool `json:"memfs"`
	Body  struct {
		Name      string `json:"name"`
		System    string `json:"system"`
		Model     string `json:"model,omitempty"`
		BaseTools bool   `json:"include_base_tools"`
	} `json:"body"`
}

// settings are what runtime_start sets on a conversation. They leave out execution_settings, and so
// the server's own step limit: with it the server denies every approval without asking us.
type settings struct {
	Dir           string      `json:"cwd"`
	Mode          string      `json:"mode"`
	SkillSources  []string    `json:"skill_sources"`
	WaitForReplay bool        `json:"wait_for_replay"`
	ToolPolicy    toolPolicy  `json:"tool_policy"`
	ExternalTools []toolGroup `json:"external_tools,omitempty"`
}

// toolPolicy has no allowlist, because a name in one switches the server's own tool of that name on.
type toolPolicy struct {
	Toolset            toolset `json:"toolset"`
	ExcludeInteractive bool    `json:"exclude_interactive"`
}

type toolset struct {
	Base    string   `json:"base"`
	Include []string `json:"include,omitempty"`
}

type toolGroup struct {
	Capabilities struct {
		Cancel bool `json:"external_tool_call_cancel"`
	} `json:"capabilities"`
	Tools []externalTool `json:"tools"`
}

type externalTool struct {
	tool.Spec
	AutoBackground bool `json:"auto_background"` // if on, a slow call ends the turn and starts another
}

func newSettings(dir string, specs []tool.Spec, builtins []string) *settings {
	s := &settings{
		Dir: dir, Mode: "strict", SkillSources: []string{}, WaitForReplay: true,
		ToolPolicy: toolPolicy{Toolset: toolset{Base: "none", Include: builtins}, ExcludeInteractive: true},
	}
	if len(specs) > 0 {
		var group toolGroup
		group.Capabilities.Cancel = true
		for _, spec := range specs {
			group.Tools = append(group.Tools, externalTool{Spec: spec})
		}
		s.ExternalTools = []toolGroup{group}
	}
	return s
}

type payload struct {
	Kind      string        `json:"kind,omitempty"`
	Toolset   toolset       `json:"client_toolset,omitzero"`
	Messages  []userMessage `json:"messages,omitempty"`
	RequestID string        `json:"request_id,omitempty"`
	Decision  decision      `json:"decision,omitzero"`
	Model     string        `json:"model_handle,omitempty"`
}

type userMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
	ID      string `json:"client_message_id"`
}

type decision struct {
	Behavior string `json:"behavior"`
	Message  string `json:"message,omitempty"`
}

type toolResult struct {
	Content []resultPart `json:"content"`
	IsError bool         `json:"is_error,omitempty"`
}

type resultPart struct {
	Type string `json:"type"`
	Text string `json:"text,omitempty"`
	MIME string `json:"mimeType,omitempty"`
	Data []byte `json:"data,omitempty"`
}
