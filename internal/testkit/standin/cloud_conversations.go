package standin

import (
	"encoding/json"
	"net/http"
	"slices"
	"time"
)

// CloudConversation is a conversation as the stand-in keeps it.
type CloudConversation struct {
	ID          string   `json:"id"`
	AgentID     string   `json:"agent_id"`
	Title       string   `json:"summary"`
	Model       string   `json:"model,omitempty"`
	Archived    bool     `json:"archived"`
	Description string   `json:"description,omitempty"`
	InContext   []string `json:"in_context_message_ids"`

	Summaries int `json:"-"` // how often it was summarised
	Joined    int `json:"-"` // requests that a run under way, or an earlier one, has answered

	rows    []row    // oldest first, also those that a summary has replaced
	pending []string // calls that the client has to answer
	active  *run
}

// row is one stored message. It is listed as several entries with one id.
type row struct {
	id      string
	seen    []Message // by the model
	entries []object
}

// Conversations returns all conversations, oldest first.
func (c *Cloud) Conversations() []CloudConversation {
	c.mu.Lock()
	defer c.mu.Unlock()
	var all []CloudConversation
	for _, conversation := range c.conversations {
		all = append(all, *conversation)
	}
	return all
}

// DeleteConversation does what a person can do in Letta's apps.
func (c *Cloud) DeleteConversation(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.conversations = slices.DeleteFunc(c.conversations, func(each *CloudConversation) bool { return each.ID == id })
}

func (c *Cloud) withConversation(handle func(*CloudConversation, *http.Request) any) func(*http.Request) any {
	return func(r *http.Request) any {
		for _, conversation := range c.conversations {
			if conversation.ID == r.PathValue("id") {
				return handle(conversation, r)
			}
		}
		return refuse(http.StatusNotFound, "Conversation %s not found", r.PathValue("id"))
	}
}

func (c *Cloud) listConversations(r *http.Request) any {
	query := r.URL.Query()
	found := slices.DeleteFunc(slices.Clone(c.conversations), func(each *CloudConversation) bool {
		return each.AgentID != query.Get("agent_id") || each.Archived && query.Get("archive_status") != "all"
	})
	return page(found, func(each *CloudConversation) string { return each.ID }, r)
}

func (c *Cloud) postConversation(r *http.Request) any {
	conversation := &CloudConversation{ID: c.newID("conv"), AgentID: r.URL.Query().Get("agent_id")}
	_ = json.NewDecoder(r.Body).Decode(conversation)
	switch {
	case c.agent(conversation.AgentID) == nil:
		return refuse(http.StatusNotFound, "Agent %s not found", conversation.AgentID)
	case conversation.Model != "" && !slices.Contains(cloudHandles, conversation.Model):
		return unknownHandle(conversation.Model)
	}
	conversation.store(c.newRow(nil, object{"message_type": "system_message", "content": c.agent(conversation.AgentID).System}))
	c.conversations = append(c.conversations, conversation)
	return conversation
}

// patchConversation also serves GET, which has no body.
func patchConversation(conversation *CloudConversation, r *http.Request) any {
	_ = json.NewDecoder(r.Body).Decode(conversation)
	return conversation
}

// listMessages counts rows against the limit, and only then applies the filter.
func listMessages(conversation *CloudConversation, r *http.Request) any {
	types, found := r.URL.Query()["include_return_message_types"], []object{}
	for _, row := range page(conversation.rows, func(r row) string { return r.id }, r) {
		for _, entry := range row.entries {
			if types == nil || slices.Contains(types, entry["message_type"].(string)) {
				found = append(found, entry)
			}
		}
	}
	return found
}

func (c *Cloud) getMessage(r *http.Request) any {
	for _, conversation := range c.conversations {
		if i := slices.IndexFunc(conversation.rows, func(each row) bool { return each.id == r.PathValue("id") }); i >= 0 {
			return conversation.rows[i].entries
		}
	}
	return refuse(http.StatusNotFound, "Message %s not found", r.PathValue("id"))
}

func (c *Cloud) newRow(seen []Message, entries ...object) row {
	r := row{c.newID("message"), seen, entries}
	for _, entry := range entries {
		entry["id"], entry["date"] = r.id, time.Now()
	}
	return r
}

func (conversation *CloudConversation) store(rows ...row) {
	for _, r := range rows {
		conversation.rows, conversation.InContext = append(conversation.rows, r), append(conversation.InContext, r.id)
	}
}

// context is what the model sees of the stored rows and of those that follow.
func (conversation *CloudConversation) context(unstored []row) (seen []Message) {
	for _, r := range slices.Concat(conversation.rows[len(conversation.rows)-len(conversation.InContext)+1:], unstored) {
		seen = append(seen, r.seen...)
	}
	return seen
}

const cloudSummary = "Files were reviewed."

func (c *Cloud) compact(conversation *CloudConversation, _ *http.Request) any {
	before := len(conversation.InContext)
	if before <= 2 {
		return refuse(http.StatusBadRequest, "Summarization failed to reduce the number of messages.")
	}
	c.summarise(conversation)
	return object{"summary": cloudSummary, "num_messages_before": before, "num_messages_after": 2}
}

// summarise leaves the system prompt and a summary in the model's context.
func (c *Cloud) summarise(conversation *CloudConversation) object {
	entry := object{"message_type": "summary_message", "summary": cloudSummary,
		"compaction_stats": object{"messages_count_before": len(conversation.InContext), "messages_count_after": 2}}
	conversation.InContext = conversation.InContext[:1:1]
	conversation.Summaries++
	conversation.store(c.newRow([]Message{{"user", cloudSummary}}, entry))
	return entry
}
