package letta

import (
	"context"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Program is what serves a model on a person's own machine. It is empty for a hosted model.
type Program string

// The programs that the server has a provider for.
const (
	Ollama   Program = "Ollama"
	LlamaCpp Program = "llama.cpp"
	LMStudio Program = "LM Studio"
)

// Compatible is the provider that stands for any endpoint with OpenAI's protocol, whatever serves it.
const Compatible = "openai-compatible"

var programs = map[string]Program{"ollama": Ollama, "llama.cpp": LlamaCpp, "llama-cpp": LlamaCpp, "lmstudio": LMStudio}

// replyMargin is what the server takes off a window before it asks for a reply. With no room left it
// asks for one token, which only Ollama ignores.
const replyMargin = 4096

// Model is a model that the server offers.
type Model struct {
	Handle        string
	ContextWindow int     // tokens; 0 if unknown
	Measured      bool    // the window is the one being served, not one that is declared or assumed
	Behind        Program // what was found at the endpoint of a Compatible model
}

// Provider is the part of the handle before the model's name.
func (m Model) Provider() string {
	provider, _, _ := strings.Cut(m.Handle, "/")
	return strings.TrimPrefix(provider, "lc-")
}

// Name is what the provider calls the model.
func (m Model) Name() string {
	_, name, _ := strings.Cut(m.Handle, "/")
	return name
}

// Program says what serves the model, where that is known.
func (m Model) Program() Program {
	if m.Behind != "" {
		return m.Behind
	}
	return programs[m.Provider()]
}

// IsSerial reports a model that gains nothing from requests side by side.
func (m Model) IsSerial() bool { return m.Program() != "" }

// Margin is the part of a small window that a conversation cannot use.
func (m Model) Margin() int {
	if m.IsSerial() && m.Program() != Ollama {
		return replyMargin
	}
	return 0
}

// Room is how many tokens a conversation can use, or 0 if that is unknown.
func (m Model) Room() int {
	if m.ContextWindow == 0 {
		return 0
	}
	return max(m.ContextWindow-m.Margin(), 1)
}

// WindowToSet is the window for SessionOptions. Only a program that a person runs changes it under a conversation.
func (m Model) WindowToSet() int {
	if m.IsSerial() {
		return m.ContextWindow
	}
	return 0
}

// Models lists the models on offer, each once. On a local agent store each provider is asked anew: the
// server would keep its list for minutes, while a person starts Ollama or changes its window.
func (c *Client) Models(ctx context.Context) ([]Model, error) {
	f, err := c.call(ctx, command{Type: "list_models", Force: c.local})
	if err != nil {
		return nil, err
	}
	var models []Model
	seen := map[string]bool{}
	add := func(m Model) {
		if !seen[m.Handle] {
			seen[m.Handle] = true
			models = append(models, m)
		}
	}
	for _, entry := range f.Models {
		add(Model{Handle: entry.Handle, ContextWindow: entry.Settings.ContextWindow})
	}
	for _, handle := range f.Handles { // Letta Cloud names here what its catalogue lacks
		add(Model{Handle: handle})
	}
	return models, nil
}

// Endpoints maps each provider that was added to a local agent store to its URL, which is empty for the default.
func (c *Client) Endpoints(ctx context.Context) (map[string]string, error) {
	f, err := c.call(ctx, command{Type: "list_connect_providers", Target: "local"})
	if err != nil {
		return nil, err
	}
	endpoints := map[string]string{}
	for _, p := range f.Providers {
		if p.Connected.Is {
			endpoints[p.ID] = p.Connected.URL
		}
	}
	return endpoints, nil
}

type providerEntry struct {
	ID        string `json:"id"`
	Connected struct {
		Is  bool   `json:"is_connected"`
		URL string `json:"base_url"`
	} `json:"connected"`
}

// EstimateTokens sizes a text by its kinds of character. The server counts four bytes a token, which
// is several times too few for a table of numbers.
func EstimateTokens(text string) int64 {
	var quarters int64
	for _, b := range []byte(text) {
		switch {
		case '0' <= b && b <= '9' || b == '\n':
			quarters += 4
		case b > ' ' && b < utf8.RuneSelf && !unicode.IsLetter(rune(b)):
			quarters += 2
		default:
			quarters++
		}
	}
	return quarters / 4
}

// LoadModels has a server that has just started read its providers' models. Left to the first turns, those
// that run side by side cancel each other's reading, and fail with "Unknown model".
func (c *Client) LoadModels(ctx context.Context) error {
	if !c.local {
		return nil
	}
	_, err := c.call(ctx, command{Type: "list_models"}) // the server keeps the answer, so a second call costs little
	return err
}
