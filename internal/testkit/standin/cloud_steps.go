package standin

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"strings"
)

// overflowReason is a stop reason. A scripted failure that starts with it ends that way.
const overflowReason = "context_window_overflow_in_system_prompt"

// work runs steps until one needs the client. The input is stored only with the first that succeeds.
func (c *Cloud) work(ctx context.Context, r *run, request Request, input []row) {
	defer r.cancel()
	c.mu.Lock()
	defer c.mu.Unlock()
	var prompt, completion, last int
	for reason := ""; ; input = nil {
		request.Messages = r.conversation.context(input)
		c.mu.Unlock()
		step, ok := c.model.answer(ctx, request)
		c.mu.Lock()
		switch {
		case !ok:
			reason = "cancelled"
		case step.Status != 0:
			reason, r.failure = cloudFailure(step)
		default:
			r.conversation.store(input...)
			reason = c.play(r, step)
			if step.Cut {
				r.breakAt = len(r.chunks)
			}
			tokens := usage(request, step)["prompt_tokens"].(int)
			prompt, completion, last = prompt+tokens, completion+completionTokens, tokens+completionTokens
			if last > cloudWindow && reason != "requires_approval" {
				r.send(object{"message_type": "event_message", "event_type": "compaction", "event_data": object{}})
				r.send(c.summarise(r.conversation))
			}
		}
		if reason != "" {
			// Usage comes once, after the stop reason, as the sum of the run's steps.
			r.end(reason, object{"message_type": "usage_statistics", "context_tokens": last,
				"prompt_tokens": prompt, "completion_tokens": completion, "total_tokens": prompt + completion})
		}
		c.changed.Broadcast()
		if reason != "" {
			return
		}
	}
}

// cloudFailure has a fixed sentence for each type of error. The cause is in the detail.
func cloudFailure(step Step) (stopReason string, failure object) {
	stopReason, kind, sentence := "error", "internal_error", "An unknown error occurred with the LLM streaming request."
	switch {
	case strings.HasPrefix(step.Text, overflowReason):
		stopReason, kind, sentence = overflowReason, overflowReason, "Compaction failed because the system prompt is too large for this model's context window."
	case step.Status == http.StatusUnauthorized:
		stopReason, kind, sentence = "llm_api_error", "llm_authentication", "Authentication failed with the LLM model provider."
	case step.Status == http.StatusPaymentRequired:
		return "insufficient_credits", nil
	case step.Status == http.StatusTooManyRequests:
		stopReason, kind, sentence = "llm_api_error", "llm_rate_limit", "Rate limit exceeded for LLM model provider."
	}
	return stopReason, object{"message_type": "error_message", "error_type": kind, "message": sentence, "detail": step.Text}
}

// play stores and streams a step, and returns the stop reason, or "" if the run goes on without the client.
func (c *Cloud) play(r *run, step Step) (stopReason string) {
	entries := []object{{"message_type": "reasoning_message", "reasoning": "Let me see."}}
	if step.Text != "" {
		entries = append(entries, object{"message_type": "assistant_message", "content": step.Text})
	}
	var own, clients, results []object
	r.conversation.pending = nil
	for _, call := range step.Calls {
		id := c.model.callID()
		wire := object{"tool_call_id": id, "name": call.Name, "arguments": call.Arguments}
		if call.Name == attachedTool {
			own, results = append(own, wire), append(results, toolReturn(id, "The stand-in found nothing.", "success"))
		} else {
			clients, r.conversation.pending = append(clients, wire), append(r.conversation.pending, id)
		}
	}
	stopReason = "end_turn"
	if own != nil {
		entries, stopReason = append(entries, object{"message_type": "tool_call_message", "tool_call": own[0], "tool_calls": own}), ""
	}
	if clients != nil {
		entries, stopReason = append(entries, object{"message_type": "approval_request_message", "tool_call": clients[0], "tool_calls": clients}), "requires_approval"
	}
	rows := []row{c.newRow([]Message{{"assistant", step.Text}}, entries...)}
	if results != nil {
		rows = append(rows, c.resultRow(results))
	}
	r.conversation.store(rows...)
	for _, stored := range rows {
		r.send(stored.entries...)
	}
	return stopReason
}

func (c *Cloud) inputRows(inputs []cloudInput) (rows []row) {
	for _, input := range inputs {
		if input.Approvals == nil {
			rows = append(rows, c.newRow([]Message{{"user", string(input.Content)}}, object{"message_type": "user_message", "content": input.Content, "otid": input.OTID}))
			continue
		}
		var results []object
		for _, answer := range input.Approvals {
			results = append(results, toolReturn(answer.CallID, cmp.Or(string(answer.Return), answer.Reason), cmp.Or(answer.Status, "error")))
		}
		rows = append(rows, c.newRow(nil, object{"message_type": "approval_response_message", "approvals": results}), c.resultRow(results))
	}
	return rows
}

func toolReturn(callID, text, status string) object {
	return object{"tool_call_id": callID, "tool_return": text, "status": status}
}

// resultRow has all results of a step in one entry, whose deprecated fields repeat the first.
func (c *Cloud) resultRow(results []object) row {
	entry := object{"message_type": "tool_return_message", "tool_returns": results}
	maps.Copy(entry, results[0])
	var seen []Message
	for _, result := range results {
		seen = append(seen, Message{"tool", result["tool_return"].(string)})
	}
	return c.newRow(seen, entry)
}

func (r *run) send(entries ...object) {
	for _, entry := range entries {
		chunk := object{"run_id": r.id, "seq_id": len(r.chunks) + 1}
		maps.Copy(chunk, entry)
		r.chunks = append(r.chunks, encode(chunk))
	}
}

func (r *run) end(stopReason string, usage object) {
	r.send(object{"message_type": "stop_reason", "stop_reason": stopReason})
	if r.failure != nil {
		r.failure["run_id"] = r.id
		r.chunks = append(r.chunks, encode(r.failure)+"\nevent: error")
	} else {
		r.send(usage)
	}
	r.chunks, r.stopReason, r.conversation.active = append(r.chunks, "[DONE]"), stopReason, nil
}
