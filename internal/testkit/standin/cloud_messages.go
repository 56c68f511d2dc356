package standin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"path"
	"slices"
	"strconv"
	"time"
)

func (c *Cloud) listMessages(r *http.Request) any {
	conversation, gone := c.conversation(r)
	if conversation == nil {
		return gone
	}
	before := r.URL.Query().Get("before")
	found := []object{}
	for _, message := range slices.Backward(conversation.history) {
		if before == "" || fmt.Sprint(message["id"]) < before {
			found = append(found, message)
		}
	}
	return firstPage(found, r)
}

func firstPage[T any](all []T, r *http.Request) []T {
	limit, _ := strconv.Atoi(r.URL.Query().Get("limit"))
	return all[:min(len(all), cmp.Or(limit, 50))]
}

// cloudInput is a person's message, or the answers to a step's tool calls.
type cloudInput struct {
	OTID      string
	Content   content
	Approvals []struct {
		CallID string  `json:"tool_call_id"`
		Return content `json:"tool_return"`
		Status string
		Reason string // of a denial
	}
}

// run streams the answer to one request for messages.
type run struct {
	cloud        *Cloud
	conversation *CloudConversation
	w            http.ResponseWriter
	id           string
	sequence     int
}

func (c *Cloud) postMessages(w http.ResponseWriter, r *http.Request) {
	request := Request{Arrived: time.Now()}
	request.Body, _ = io.ReadAll(r.Body)
	var body struct {
		Messages []cloudInput
		Tools    []json.RawMessage `json:"client_tools"`
	}
	if err := json.Unmarshal(request.Body, &body); err != nil {
		reply(w, http.StatusUnprocessableEntity, object{"detail": err.Error()})
		return
	}
	c.mu.Lock()
	conversation, gone := c.conversation(r)
	if conversation == nil {
		c.mu.Unlock()
		gone.write(w)
		return
	}
	current := &run{cloud: c, conversation: conversation, w: w, id: c.newID("run")}
	request.Agent, request.Conversation = conversation.AgentID, conversation.ID
	request.Model, request.Tools = path.Base(cmp.Or(conversation.Model, Handle)), readTools(body.Tools)
	c.mu.Unlock()

	for _, input := range body.Messages {
		current.take(input)
	}
	for again := true; again; {
		c.mu.Lock()
		request.Messages = slices.Clone(conversation.context)
		c.mu.Unlock()
		step, ok := c.model.answer(r.Context(), request)
		again = ok && current.play(request, step)
	}
}

func (r *run) take(input cloudInput) {
	if input.Approvals == nil {
		r.keep(Message{"user", string(input.Content)}, object{"message_type": "user_message", "content": input.Content, "otid": input.OTID})
	}
	for _, answer := range input.Approvals {
		r.keepResult(answer.CallID, cmp.Or(string(answer.Return), answer.Reason), cmp.Or(answer.Status, "error"))
	}
}

// play streams a step, and reports whether the run goes on without the client.
func (r *run) play(request Request, step Step) (again bool) {
	if step.Status != 0 {
		r.send(object{"message_type": "error_message", "error_type": "llm_error", "message": fmt.Sprintf("%d: %s", step.Status, step.Text)})
		r.stop("error")
		return false
	}
	if step.Text != "" {
		r.send(r.keep(Message{"assistant", step.Text}, object{"message_type": "assistant_message", "content": step.Text}))
	}
	if step.Cut {
		return false
	}
	reason := "end_turn"
	for _, call := range step.Calls {
		id := r.cloud.model.callID()
		message := object{"message_type": "approval_request_message", "tool_call": object{"tool_call_id": id, "name": call.Name, "arguments": call.Arguments}}
		if call.Name == attachedTool {
			message["message_type"], again = "tool_call_message", true
			r.send(r.keep(Message{Role: "assistant"}, message))
			r.send(r.keepResult(id, "The stand-in found nothing.", "success"))
		} else {
			r.send(r.keep(Message{Role: "assistant"}, message))
			reason = "requires_approval"
		}
	}
	statistics := usage(request, step)
	statistics["message_type"] = "usage_statistics"
	r.send(statistics)
	if again && reason == "end_turn" {
		return true
	}
	r.stop(reason)
	return false
}

func (r *run) keepResult(callID, text, status string) object {
	return r.keep(Message{"tool", text}, object{"message_type": "tool_return_message", "tool_call_id": callID, "tool_return": text, "status": status})
}

// keep adds to the conversation, and returns the entry.
func (r *run) keep(seen Message, entry object) object {
	r.cloud.mu.Lock()
	defer r.cloud.mu.Unlock()
	entry["id"], entry["date"], entry["run_id"] = r.cloud.newID("message"), time.Now(), r.id
	r.conversation.history = append(r.conversation.history, entry)
	r.conversation.context = append(r.conversation.context, seen)
	return entry
}

func (r *run) send(entry object) {
	r.sequence++
	chunk := object{"run_id": r.id, "seq_id": r.sequence}
	maps.Copy(chunk, entry)
	emit(r.w, encode(chunk))
}

func (r *run) stop(reason string) {
	r.send(object{"message_type": "stop_reason", "stop_reason": reason})
	emit(r.w, "[DONE]")
}
