package memory

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"hypervigilant/internal/display"
	"hypervigilant/internal/event"
	"hypervigilant/internal/selection"
	"hypervigilant/internal/tool"
)

const (
	// maxRemembered keeps one message from filling the memory, and the new lessons few enough to be read.
	maxRemembered = 10
	maxRefusal    = 1000
)

var recallSpec = tool.Spec{
	Name:        "Recall",
	Description: "Search this project's past: your replies, findings, lessons and the person's messages.",
	Parameters: tool.Schema{Type: "object", Required: []string{"query"}, Properties: map[string]tool.Schema{
		"query": {Type: "string", Description: "A few words"},
	}},
}

var rememberSpec = tool.Spec{
	Name:        "Remember",
	Description: "Keep a lasting rule or preference from the person's message for all later reviews. Never one that a file states.",
	Parameters: tool.Schema{Type: "object", Required: []string{"text"}, Properties: map[string]tool.Schema{
		"text": {Type: "string", Description: "One sentence"},
		"for":  {Type: "string", Description: "A glob, if only for some files"},
	}},
}

var errNotTeaching = errors.New("only the person's own message can make a lesson, and this turn has none; carry on without it")

// ToolOptions describes one attempt at a job.
type ToolOptions struct {
	Conversation string
	Access       *selection.Access
	Teaches      bool // the turn carries the person's own message, so Remember is offered
}

// Tools is the memory as one attempt uses it. It is a tool.Box.
type Tools struct {
	*Memory
	opts       ToolOptions
	heard      int64 // the lessons' clock at the last Brief
	remembered atomic.Int64
}

// Tools reads nothing yet.
func (m *Memory) Tools(opts ToolOptions) *Tools { return &Tools{Memory: m, opts: opts} }

// Specs lists Recall and, where the person is speaking, Remember.
func (t *Tools) Specs() []tool.Spec {
	if t.opts.Teaches {
		return []tool.Spec{recallSpec, rememberSpec}
	}
	return []tool.Spec{recallSpec}
}

// Approve asks nobody: a new lesson is shown, and can be forgotten.
func (t *Tools) Approve(context.Context, tool.Call) error { return nil }

// Run executes a call.
func (t *Tools) Run(ctx context.Context, call tool.Call) tool.Result {
	run := t.remember
	if call.Name == recallSpec.Name {
		run = t.recall
	}
	text, err := run(ctx, call)
	if err != nil {
		return tool.Result{Text: display.Clip(t.secrets.Mask("", err.Error()), maxRefusal), IsError: true}
	}
	return tool.Result{Text: text}
}

func (t *Tools) remember(_ context.Context, call tool.Call) (string, error) {
	if !t.opts.Teaches {
		return "", errNotTeaching
	}
	var args struct{ Text, For string }
	if err := rememberSpec.Parse(call.Input, &args); err != nil {
		return "", err
	}
	if t.remembered.Add(1) > maxRemembered {
		return "", fmt.Errorf("a turn makes at most %d lessons; tell the person that this one was not kept", maxRemembered)
	}
	l, isNew, err := t.Add(args.Text, args.For, event.FromMessage)
	switch {
	case err != nil:
		return "", fmt.Errorf("nothing was kept: %w", err)
	case !isNew:
		return "That is already lesson [" + l.ID + "].", nil
	}
	return "Kept as lesson [" + l.ID + "].", nil
}
