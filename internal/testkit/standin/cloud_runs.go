package standin

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"path"
	"slices"
	"time"
)

// run is the work on one request for messages. It goes on when its client leaves, and a request
// with the same otid gets its stream again from the start.
type run struct {
	id           string
	otids        []string
	conversation *CloudConversation
	cancel       context.CancelFunc
	chunks       []string
	stopReason   string // "" while it runs
	failure      object
	breakAt      int // if set, a stream from the start breaks off before this chunk
}

// reading is an answer that streams a run, from a chunk on.
type reading struct {
	*run
	from int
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

func (c *Cloud) postMessages(conversation *CloudConversation, r *http.Request) any {
	agent := c.agent(conversation.AgentID)
	request := Request{Arrived: time.Now(), Agent: agent.ID, Conversation: conversation.ID, Model: path.Base(cmp.Or(conversation.Model, agent.Model))}
	request.Body, _ = io.ReadAll(r.Body)
	var body struct {
		Messages []cloudInput
		Tools    []json.RawMessage `json:"client_tools"`
	}
	if err := json.Unmarshal(request.Body, &body); err != nil || len(body.Messages) == 0 {
		return refuse(http.StatusUnprocessableEntity, "Messages must not be empty")
	}
	var otids []string
	for _, input := range body.Messages {
		otids = append(otids, input.OTID)
	}
	earlier := c.findRun(func(each *run) bool { return otids[0] != "" && slices.Equal(each.otids, otids) })
	switch answers := body.Messages[0].Approvals != nil; {
	case agent.refusal != nil:
		return *agent.refusal
	case earlier != nil:
		conversation.Joined++
		return reading{earlier, 0}
	case conversation.active != nil:
		return refuse(http.StatusConflict, "CONFLICT: Cannot send a new message: Another request (run_id=%s) is currently being processed for this conversation.", conversation.active.id)
	case conversation.pending != nil && !answers:
		return refuse(http.StatusConflict, "CONFLICT: Cannot send a new message: The agent is waiting for approval on a tool call.")
	case conversation.pending == nil && answers:
		return refuse(http.StatusBadRequest, "Cannot process approval response: No tool call is currently awaiting approval.")
	}
	ctx, cancel := context.WithCancel(context.Background())
	current := &run{id: c.newID("run"), otids: otids, conversation: conversation, cancel: cancel}
	conversation.active, c.runs, request.Tools = current, append(c.runs, current), readTools(body.Tools)
	current.send(object{"message_type": "ping"})
	go c.work(ctx, current, request, c.inputRows(body.Messages))
	return reading{current, 0}
}

func (c *Cloud) findRun(matches func(*run) bool) *run {
	if i := slices.IndexFunc(c.runs, matches); i >= 0 {
		return c.runs[i]
	}
	return nil
}

// stream is called with the lock, and gives it up while it waits.
func (c *Cloud) stream(ctx context.Context, w http.ResponseWriter, r reading) {
	defer context.AfterFunc(ctx, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.changed.Broadcast()
	})()
	for sent := r.from; ctx.Err() == nil; c.changed.Wait() {
		for ; sent < len(r.chunks); sent++ {
			if r.from == 0 && sent > 0 && sent == r.breakAt {
				panic(http.ErrAbortHandler)
			}
			emit(w, r.chunks[sent])
		}
		if r.stopReason != "" {
			return
		}
	}
}

func (c *Cloud) rejoinRun(r *http.Request) any {
	var body struct {
		OTID  string
		After int `json:"starting_after"`
	}
	_ = json.NewDecoder(r.Body).Decode(&body)
	if found := c.findRun(func(each *run) bool {
		return each.id == r.PathValue("id") || body.OTID != "" && slices.Contains(each.otids, body.OTID)
	}); found != nil {
		return reading{found, body.After}
	}
	return refuse(http.StatusBadRequest, "INVALID_ARGUMENT: No run found for that otid")
}

func (c *Cloud) getRun(r *http.Request) any {
	found := c.findRun(func(each *run) bool { return each.id == r.PathValue("id") })
	if found == nil {
		return refuse(http.StatusNotFound, "Run %s not found", r.PathValue("id"))
	}
	status := "completed"
	switch {
	case found.stopReason == "":
		status = "running"
	case found.stopReason == "cancelled":
		status = "cancelled"
	case found.failure != nil:
		status = "failed"
	}
	return object{"id": found.id, "status": status, "stop_reason": found.stopReason, "metadata": object{"error": found.failure}}
}

func cancelConversation(conversation *CloudConversation, _ *http.Request) any {
	if conversation.active == nil {
		return refuse(http.StatusConflict, "CONFLICT: No active runs to cancel")
	}
	conversation.active.cancel()
	return object{conversation.active.id: "cancelled"}
}

func (c *Cloud) cancelRuns(r *http.Request) any {
	var body struct {
		IDs []string `json:"run_ids"`
	}
	_ = json.NewDecoder(r.Body).Decode(&body)
	results := object{}
	for _, each := range c.runs {
		if slices.Contains(body.IDs, each.id) {
			each.cancel()
			results[each.id] = "cancelled"
		}
	}
	return results
}
