// Package tool is what the App Server client and the tools that it calls agree on.
package tool

import (
	"context"
	"encoding/json"
)

// MaxText keeps a result below the length at which the server cuts out its middle.
const MaxText = 30_000

// Spec offers a tool to the model.
type Spec struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Parameters  Schema `json:"parameters"`
}

// Schema is the part of JSON Schema that our arguments need.
type Schema struct {
	Type        string            `json:"type"`
	Description string            `json:"description,omitempty"`
	Enum        []string          `json:"enum,omitempty"`
	Properties  map[string]Schema `json:"properties,omitempty"`
	Required    []string          `json:"required,omitempty"`
}

// Call is one use of a tool. Its approval and its execution share the ID.
type Call struct {
	ID    string
	Name  string
	Input json.RawMessage
}

// Result is what the model is told.
type Result struct {
	Text    string
	Image   *Image
	IsError bool
}

// Image is a picture for a model that can see.
type Image struct {
	MIME string
	Data []byte
}

// Box is the tools of one turn. Its methods may be called concurrently.
type Box interface {
	// Specs lists the tools that run in this program.
	Specs() []Spec
	// Approve precedes Run and may wait for a person. The model is shown a refusal's text.
	Approve(ctx context.Context, call Call) error
	// Run executes a call, whether or not Approve was asked.
	Run(ctx context.Context, call Call) Result
}

// Answer is a person's decision on one call.
type Answer struct {
	Yes    bool
	All    bool   // and yes to the rest of this turn
	Reason string // why not, for the agent
}
