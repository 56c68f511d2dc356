package standin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"
)

// CloudKey is the only key that the Cloud stand-in accepts.
const CloudKey = "sk-let-" + "stand-in"

// Tools that are attached to every agent of the Cloud stand-in.
const (
	attachedTool = "web_search" // runs on the server, unasked
	guardedTool  = "send_email" // has a rule that asks for approval
)

// Cloud stands in for the part of Letta Cloud's HTTP API that the App Server uses, with its agents
// thinking by a scripted model. A real server is pointed at it with LETTA_BASE_URL.
type Cloud struct {
	URL string

	server *httptest.Server
	model  *Model

	mu            sync.Mutex
	lastID        int
	agents        []object
	conversations []*CloudConversation
}

// CloudConversation is a conversation as the stand-in keeps it.
type CloudConversation struct {
	ID          string `json:"id"`
	AgentID     string `json:"agent_id"`
	Title       string `json:"summary"`
	Model       string `json:"model,omitempty"`
	Archived    bool   `json:"archived"`
	Description string `json:"description,omitempty"`

	history []object  // as listed, oldest first
	context []Message // as the model sees it
}

// NewCloud starts the stand-in, with no agents.
func NewCloud(model *Model) *Cloud {
	c := &Cloud{model: model}
	mux := http.NewServeMux()
	for route, handle := range map[string]func(*http.Request) any{
		"GET /v1/models":                      listCloudModels,
		"GET /v1/agents":                      func(*http.Request) any { return append([]object{}, c.agents...) },
		"POST /v1/agents":                     c.postAgent,
		"/v1/agents/{id}":                     func(r *http.Request) any { return c.agent(r.PathValue("id")) },
		"GET /v1/conversations":               c.listConversations,
		"POST /v1/conversations":              c.postConversation,
		"/v1/conversations/{id}":              c.patchConversation,
		"GET /v1/conversations/{id}/messages": c.listMessages,
		"POST /v1/conversations/{id}/cancel":  func(*http.Request) any { return object{} },
	} {
		mux.HandleFunc(route, c.locked(handle))
	}
	mux.HandleFunc("POST /v1/conversations/{id}/messages", c.postMessages)
	c.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+CloudKey {
			reply(w, http.StatusUnauthorized, object{"detail": "Unauthorized"})
			return
		}
		r.URL.Path = strings.TrimSuffix(r.URL.Path, "/")
		mux.ServeHTTP(w, r)
	}))
	c.URL = c.server.URL
	return c
}

// Close stops the stand-in.
func (c *Cloud) Close() {
	c.server.CloseClientConnections()
	c.server.Close()
}

// CreateAgent makes an agent and returns its id.
func (c *Cloud) CreateAgent(name string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return fmt.Sprint(c.addAgent(name, "")["id"])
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

// missing is the answer that becomes a 404.
type missing string

func (c *Cloud) locked(handle func(*http.Request) any) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c.mu.Lock()
		defer c.mu.Unlock()
		answer := handle(r)
		if what, ok := answer.(missing); ok {
			what.write(w)
			return
		}
		reply(w, http.StatusOK, answer)
	}
}

func (m missing) write(w http.ResponseWriter) {
	reply(w, http.StatusNotFound, object{"detail": m + " not found"})
}

func (c *Cloud) newID(kind string) string {
	c.lastID++
	return fmt.Sprintf("%s-00000000-0000-4000-8000-%012d", kind, c.lastID)
}

func cloudModel(handle string) object {
	return object{"handle": handle, "model": path.Base(handle), "name": path.Base(handle), "model_endpoint_type": "openai", "context_window": 128000, "max_context_window": 128000}
}

func listCloudModels(*http.Request) any { return []object{cloudModel(Handle), cloudModel(SmallHandle)} }

func (c *Cloud) addAgent(name, model string) object {
	model = cmp.Or(model, Handle)
	agent := object{
		"id": c.newID("agent"), "name": name, "model": model, "llm_config": cloudModel(model), "system": "",
		"tags": []string{"origin:letta-code", "memfs:disabled"}, "tools": []object{{"name": attachedTool}, {"name": guardedTool}},
	}
	c.agents = append(c.agents, agent)
	return agent
}

func (c *Cloud) postAgent(r *http.Request) any {
	var body struct{ Name, Model string }
	_ = json.NewDecoder(r.Body).Decode(&body)
	return c.addAgent(body.Name, body.Model)
}

func (c *Cloud) agent(id string) any {
	for _, agent := range c.agents {
		if agent["id"] == id {
			return agent
		}
	}
	return missing("Agent " + id)
}

func (c *Cloud) conversation(r *http.Request) (*CloudConversation, missing) {
	for _, conversation := range c.conversations {
		if conversation.ID == r.PathValue("id") {
			return conversation, ""
		}
	}
	return nil, missing("Conversation " + r.PathValue("id"))
}

func (c *Cloud) listConversations(r *http.Request) any {
	query := r.URL.Query()
	found := []*CloudConversation{}
	for _, conversation := range c.conversations {
		if conversation.AgentID == query.Get("agent_id") && conversation.ID > query.Get("after") {
			found = append(found, conversation)
		}
	}
	return firstPage(found, r)
}

func (c *Cloud) postConversation(r *http.Request) any {
	conversation := &CloudConversation{ID: c.newID("conv"), AgentID: r.URL.Query().Get("agent_id")}
	if gone, ok := c.agent(conversation.AgentID).(missing); ok {
		return gone
	}
	_ = json.NewDecoder(r.Body).Decode(conversation)
	c.conversations = append(c.conversations, conversation)
	return conversation
}

// patchConversation also serves GET, which has no body.
func (c *Cloud) patchConversation(r *http.Request) any {
	conversation, gone := c.conversation(r)
	if conversation == nil {
		return gone
	}
	_ = json.NewDecoder(r.Body).Decode(conversation)
	return conversation
}
