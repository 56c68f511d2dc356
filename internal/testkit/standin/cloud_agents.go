package standin

import (
	"encoding/json"
	"io"
	"net/http"
	"path"
	"regexp"
	"slices"
)

// CloudDefault is the model that Letta's own clients give a new agent.
const CloudDefault = "letta/auto"

const cloudWindow = 128000

// Tools that are attached to every agent of the Cloud stand-in.
const (
	attachedTool = "web_search" // runs on the server, unasked
	guardedTool  = "send_email" // has a rule that asks for approval
)

var cloudHandles = []string{Handle, SmallHandle, CloudDefault}

type cloudAgent struct {
	ID     string   `json:"id"`
	Name   string   `json:"name"`
	Model  string   `json:"model"`
	System string   `json:"system"`
	Tags   []string `json:"tags"`
	LLM    object   `json:"llm_config"`
	Tools  []object `json:"tools"`

	touched []string
	refusal *refusal // of its messages
}

// CreateAgent makes an agent as a person does outside Letta Code, and returns its id.
func (c *Cloud) CreateAgent(name string, tags ...string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.addAgent(&cloudAgent{Name: name, Model: Handle, System: "Be helpful.", Tags: append([]string{}, tags...)}).ID
}

// Touched lists the requests that changed an agent, or fetched its memory with the key.
func (c *Cloud) Touched(agentID string) []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.agent(agentID).touched)
}

// Refuse answers with 401 for an agent, as when the key is revoked, or with 402 for its messages, as when the credits are spent.
// Any other status ends that.
func (c *Cloud) Refuse(agentID string, status int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.agent(agentID).refusal = map[int]*refusal{unauthorized.status: &unauthorized, noCredits.status: &noCredits}[status]
}

func (c *Cloud) agent(id string) *cloudAgent {
	if i := slices.IndexFunc(c.agents, func(a *cloudAgent) bool { return a.ID == id }); i >= 0 {
		return c.agents[i]
	}
	return nil
}

func (c *Cloud) withAgent(handle func(*cloudAgent, *http.Request) any) func(*http.Request) any {
	return func(r *http.Request) any {
		switch agent := c.agent(r.PathValue("id")); {
		case agent == nil:
			return refuse(http.StatusNotFound, "Agent %s not found", r.PathValue("id"))
		case agent.refusal == &unauthorized:
			return unauthorized
		default:
			return handle(agent, r)
		}
	}
}

func cloudModel(handle string) object {
	return object{"handle": handle, "model": path.Base(handle), "name": path.Base(handle), "model_endpoint_type": "openai",
		"context_window": cloudWindow, "max_context_window": cloudWindow}
}

func listCloudModels(*http.Request) any {
	var models []object
	for _, handle := range cloudHandles {
		models = append(models, cloudModel(handle))
	}
	return models
}

func unknownHandle(handle string) refusal {
	return refuse(http.StatusNotFound, "NOT_FOUND: Handle %s not found, must be one of %q", handle, cloudHandles)
}

func (c *Cloud) addAgent(agent *cloudAgent) *cloudAgent {
	agent.ID, agent.LLM = c.newID("agent"), cloudModel(agent.Model)
	agent.Tools = []object{{"name": attachedTool}, {"name": guardedTool}}
	c.agents = append(c.agents, agent)
	return agent
}

func (c *Cloud) listAgents(r *http.Request) any {
	return page(c.agents, func(a *cloudAgent) string { return a.ID }, r)
}

var validName = regexp.MustCompile(`^[\pL\pN_ '-]{1,100}$`)

func (c *Cloud) postAgent(r *http.Request) any {
	agent := new(cloudAgent)
	_ = json.NewDecoder(r.Body).Decode(agent)
	switch {
	case !validName.MatchString(agent.Name):
		return refuse(http.StatusUnprocessableEntity, "Name contains invalid characters, or is too long")
	case agent.Model == "":
		return refuse(http.StatusBadRequest, "INVALID_ARGUMENT: Must specify either model or llm_config in request")
	case !slices.Contains(cloudHandles, agent.Model):
		return unknownHandle(agent.Model)
	}
	return c.addAgent(agent)
}

func patchAgent(agent *cloudAgent, r *http.Request) any {
	body, _ := io.ReadAll(r.Body)
	_ = json.Unmarshal(body, agent)
	agent.touched = append(agent.touched, "PATCH "+string(body))
	return agent
}

func (c *Cloud) deleteAgent(agent *cloudAgent, _ *http.Request) any {
	c.agents = slices.DeleteFunc(c.agents, func(a *cloudAgent) bool { return a == agent })
	return object{}
}

func cloneMemory(agent *cloudAgent, r *http.Request) any {
	agent.touched = append(agent.touched, r.Method+" "+r.URL.Path)
	return refuse(http.StatusForbidden, "The stand-in keeps no memory")
}
