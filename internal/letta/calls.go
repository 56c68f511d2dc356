package letta

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"hypervigilant/internal/tool"
)

// calls runs the approvals and tool calls of a turn, each on its own goroutine.
type calls struct {
	session   *Session
	ctx       context.Context
	cancel    context.CancelFunc
	running   sync.WaitGroup
	cancels   map[string]context.CancelFunc // by request id
	approving atomic.Int32
	approved  chan struct{} // signalled when an approval ends
}

func newCalls(ctx context.Context, s *Session) *calls {
	c := &calls{session: s, cancels: map[string]context.CancelFunc{}, approved: make(chan struct{}, 1)}
	// The end of ctx cancels nothing: a call that ended before the abort left would let the turn go on.
	c.ctx, c.cancel = context.WithCancel(context.WithoutCancel(ctx))
	return c
}

// stop returns once no tool is running any more.
func (c *calls) stop() {
	c.cancel()
	c.running.Wait()
}

func (c *calls) serve(f *frame) {
	cancel, known := c.cancels[f.RequestID]
	switch {
	case f.Type == "external_tool_call_cancel" && known:
		cancel()
	case known: // the server repeats open requests when asked for its state
	case f.Type == "control_request":
		c.approving.Add(1)
		c.spawn(f, c.approve)
	case f.Type == "external_tool_call_request":
		c.spawn(f, c.run)
	}
}

func (c *calls) spawn(f *frame, answer func(context.Context, *frame) command) {
	ctx, cancel := context.WithCancel(c.ctx)
	c.cancels[f.RequestID] = cancel
	c.running.Go(func() {
		defer cancel()
		c.session.client.send(answer(ctx, f))
	})
}

func (c *calls) approve(ctx context.Context, f *frame) command {
	defer func() {
		c.approving.Add(-1)
		signal(c.approved)
	}()
	call := f.Approval.call()
	if !c.session.offers(call.Name) {
		return denial(f, c.session.whyNot(ctx, call))
	}
	if err := c.session.opts.Tools.Approve(ctx, call); err != nil {
		return denial(f, err.Error())
	}
	return answerApproval(f, decision{Behavior: "allow"})
}

func (c *calls) run(ctx context.Context, f *frame) command {
	call := f.call()
	result := tool.Result{Text: notOffered(call.Name), IsError: true}
	if c.session.offers(call.Name) {
		result = c.session.opts.Tools.Run(ctx, call)
	}
	// Without text the model would be shown the raw frame.
	content := []resultPart{{Type: "text", Text: cmp.Or(result.Text, "(no output)")}}
	if image := result.Image; image != nil {
		content = append(content, resultPart{Type: "image", MIME: image.MIME, Data: image.Data})
	}
	return command{Type: "external_tool_call_response", RequestID: f.RequestID, Result: &toolResult{content, result.IsError}}
}

func (w wireCall) call() tool.Call { return tool.Call{ID: w.CallID, Name: w.ToolName, Input: w.Input} }

func (s *Session) offers(name string) bool {
	for _, group := range s.settings.ExternalTools {
		if slices.ContainsFunc(group.Tools, func(t externalTool) bool { return t.Name == name }) {
			return true
		}
	}
	return s.opts.Tools != nil && slices.Contains(s.opts.Builtins, name)
}

// whyNot words the refusal of a tool that is not offered. The tools hear of one of theirs that is only misspelled.
func (s *Session) whyNot(ctx context.Context, call tool.Call) string {
	for _, group := range s.settings.ExternalTools {
		for _, t := range group.Tools {
			if tool.SameName(t.Name, call.Name) {
				_ = s.opts.Tools.Approve(ctx, call) // it is refused whatever they say
				return fmt.Sprintf("%s is not available in this turn. Call %s, spelled just so.", call.Name, t.Name)
			}
		}
	}
	return notOffered(call.Name)
}

func notOffered(name string) string {
	return fmt.Sprintf("%s is not available in this turn: Hypervigilant approves only the tools that it offers, "+
		"and none attached to the agent. Carry on without it.", name)
}

// refuseUnattended answers a request that no turn of ours is there to serve.
func refuseUnattended(f *frame) (command, bool) {
	const why = "Hypervigilant is not attending this turn."
	switch f.Type {
	case "control_request":
		return denial(f, why), true
	case "external_tool_call_request":
		return command{Type: "external_tool_call_response", RequestID: f.RequestID, Error: why}, true
	}
	return command{}, false
}

func denial(f *frame, why string) command {
	return answerApproval(f, decision{Behavior: "deny", Message: why})
}

func answerApproval(f *frame, d decision) command {
	return command{Type: "input", Runtime: f.Runtime, Payload: payload{Kind: "approval_response", RequestID: f.RequestID, Decision: d}}
}
