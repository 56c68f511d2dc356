package letta

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// serverState is what the server last said that it is doing in a conversation.
type serverState struct {
	running    bool
	queue      []queuedItem
	messageIDs json.RawMessage
}

func (s *serverState) observe(f *frame) {
	switch f.Type {
	case "update_loop_status":
		s.running, s.messageIDs = f.Loop.Status != "WAITING_ON_INPUT", f.Loop.MessageIDs
	case "update_queue":
		s.queue = f.Queue
	case "turn_finished":
		s.running = false
	case "stream_delta":
		// The echo of a message falls between its leaving the queue and the first status.
		s.running = s.running || f.Delta.Type == "user_message"
	}
}

func (s *serverState) busy() bool { return s.running || len(s.queue) > 0 }

func (s *serverState) paused() bool {
	return slices.ContainsFunc(s.queue, func(item queuedItem) bool { return item.Paused })
}

// messageOf names the message of a run whose beginning we missed.
func (s *serverState) messageOf(runID string) string {
	var byRun map[string][]string
	if json.Unmarshal(s.messageIDs, &byRun) != nil || len(byRun[runID]) == 0 {
		return ""
	}
	return byRun[runID][0]
}

// progress adds up the frames of one turn.
type progress struct {
	messageIDs []string // the server merges messages that waited together
	reply      []byte
	stepStart  int  // where in reply the model's current answer begins
	needsBreak bool // between the texts of two answers
	steps      int  // finished answers that called a tool
	calls      map[string]bool
	totals     Outcome // its usage and sizes
	returned   int64   // an estimate of the tokens in the results of the last step
	failure    failure
	swallowed  bool   // the server summarised the message away before the model saw it
	stopReason string // set once the turn has finished
}

// observe returns the text that f adds to the reply.
func (p *progress) observe(f *frame) string {
	switch f.Type {
	case "turn_finished":
		p.stopReason = cmp.Or(f.StopReason, "error")
		p.failure.stopReason, p.failure.Message = p.stopReason, cmp.Or(p.failure.Message, f.Error)
	case "stream_delta":
		return p.delta(&f.Delta)
	}
	return ""
}

func (p *progress) delta(d *wireMessage) string {
	switch d.Type {
	case "user_message":
		p.messageIDs = append(p.messageIDs, d.OTID)
	case "assistant_message":
		return p.say(d.Content.String())
	case "approval_request_message", "tool_call_message":
		for _, call := range d.calls() {
			p.called(call.ID)
		}
	case "tool_return_message":
		for _, result := range d.results() {
			p.returned += EstimateTokens(result.Return.String())
		}
	case "usage_statistics":
		p.count(d)
	case "stop_reason":
		if d.StopReason == "requires_approval" {
			p.steps++
			p.stepStart, p.needsBreak = len(p.reply), len(p.reply) > 0
		}
	case "retry":
		p.needsBreak = p.needsBreak || len(p.reply) > 0
		p.reply, p.failure = p.reply[:p.stepStart], failure{}
	case "summary_message":
		p.totals.Summarised = true
		p.swallowed = p.swallowed || p.steps == 0 && len(p.reply) == 0 && d.Compaction.MessagesLeft == 1
	case "error_message":
		p.failure.Retryable = d.Retryable
	case "loop_error":
		p.fail(d)
	}
	return ""
}

func (p *progress) fail(d *wireMessage) {
	next := d.APIError
	next.Message, next.Retryable = cmp.Or(next.Message, d.Message, p.failure.Message), p.failure.Retryable
	p.failure = next
}

func (p *progress) count(step *wireMessage) {
	t := &p.totals
	t.Usage.Add(step.Usage)
	t.Wanted, p.returned = max(t.Wanted, t.Context+p.returned), 0
	t.Context = cmp.Or(step.ContextTokens, step.Total)
	t.LastPrompt = t.Context - step.Completion
	t.FirstPrompt = cmp.Or(t.FirstPrompt, t.LastPrompt)
}

func (p *progress) say(text string) string {
	if text == "" || p.swallowed {
		return ""
	}
	if p.needsBreak {
		text, p.needsBreak = "\n"+text, false
	}
	p.reply = append(p.reply, text...)
	return text
}

func (p *progress) called(id string) {
	if p.calls == nil {
		p.calls = map[string]bool{}
	}
	if id != "" {
		p.calls[id] = true
	}
}

func (p *progress) outcome() Outcome {
	o := p.totals
	o.Reply, o.ToolCalls = strings.TrimSpace(string(p.reply)), len(p.calls)
	if len(p.messageIDs) > 0 {
		o.MessageID = p.messageIDs[0]
	}
	return o
}

// verdict says whether a finished turn counts.
func (p *progress) verdict() error {
	switch {
	case p.swallowed:
		return ErrSummarised
	case p.stopReason == "cancelled":
		return errCancelled
	case p.stopReason == "max_steps":
		return ErrStepLimit
	case p.stopReason == "max_tokens_exceeded":
		return fmt.Errorf("%w: its reply was cut off", ErrNoRoom)
	case p.stopReason != "end_turn" && p.stopReason != "tool_rule":
		return p.failure.err(p.steps > 0)
	case len(p.calls) == 0 && p.outcome().Reply == "":
		return ErrEmptyReply
	}
	return nil
}
