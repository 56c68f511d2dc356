package standin

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
)

// CloudKey is the only key that the Cloud stand-in accepts.
const CloudKey = "sk-let-" + "stand-in"

// cloudPrefix makes an App Server that sees the stand-in's URL treat agents as it does on Letta Cloud.
const cloudPrefix = "/api.letta.com"

// Loopback is the environment that sends to url all that a program would send to Letta Cloud.
// The agents' memory has an address of its own, so one variable is not enough.
func Loopback(url string) []string {
	return []string{"LETTA_BASE_URL=" + url, "LETTA_MEMFS_BASE_URL=" + url}
}

// SetLoopback sets that environment through setenv.
func SetLoopback(setenv func(name, value string), url string) {
	for _, entry := range Loopback(url) {
		name, value, _ := strings.Cut(entry, "=")
		setenv(name, value)
	}
}

// Cloud stands in for the part of Letta Cloud's HTTP API that the App Server uses, with its agents
// thinking by a scripted model. It follows Letta's published client and server source.
// A program is pointed at it with Loopback.
type Cloud struct {
	URL string

	server *httptest.Server
	model  *Model

	mu            sync.Mutex
	changed       *sync.Cond // a run has more to stream, or a reader has left
	lastID        int
	agents        []*cloudAgent
	conversations []*CloudConversation
	runs          []*run
}

// NewCloud starts the stand-in, with no agents.
func NewCloud(model *Model) *Cloud {
	c := &Cloud{model: model}
	c.changed = sync.NewCond(&c.mu)
	mux := http.NewServeMux()
	for route, handle := range map[string]func(*http.Request) any{
		"GET /v1/models":                       listCloudModels,
		"GET /v1/agents":                       c.listAgents,
		"POST /v1/agents":                      c.postAgent,
		"GET /v1/agents/{id}":                  c.withAgent(func(a *cloudAgent, _ *http.Request) any { return a }),
		"PATCH /v1/agents/{id}":                c.withAgent(patchAgent),
		"DELETE /v1/agents/{id}":               c.withAgent(c.deleteAgent),
		"/v1/git/{id}/":                        c.withAgent(cloneMemory),
		"POST /v1/agents/{id}/messages/cancel": c.cancelRuns,
		"GET /v1/conversations":                c.listConversations,
		"POST /v1/conversations":               c.postConversation,
		"/v1/conversations/{id}":               c.withConversation(patchConversation),
		"GET /v1/conversations/{id}/messages":  c.withConversation(listMessages),
		"POST /v1/conversations/{id}/messages": c.withConversation(c.postMessages),
		"POST /v1/conversations/{id}/stream":   c.rejoinRun,
		"POST /v1/conversations/{id}/cancel":   c.withConversation(cancelConversation),
		"POST /v1/conversations/{id}/compact":  c.withConversation(c.compact),
		"GET /v1/messages/{id}":                c.getMessage,
		"POST /v1/runs/{id}/stream":            c.rejoinRun,
		"GET /v1/runs/{id}":                    c.getRun,
	} {
		mux.HandleFunc(route, c.serve(handle))
	}
	c.server = httptest.NewServer(http.StripPrefix(cloudPrefix, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != CloudKey && r.Header.Get("Authorization") != "Bearer "+CloudKey {
			reply(w, http.StatusUnauthorized, unauthorized.body)
			return
		}
		r.URL.Path = strings.TrimSuffix(r.URL.Path, "/")
		mux.ServeHTTP(w, r)
	})))
	c.URL = c.server.URL + cloudPrefix
	return c
}

// Close stops the stand-in.
func (c *Cloud) Close() {
	c.server.CloseClientConnections()
	c.server.Close()
}

// refusal is an answer that is an HTTP error.
type refusal struct {
	status int
	body   object
}

var (
	unauthorized = refusal{http.StatusUnauthorized, object{"message": "Unauthorized"}}
	noCredits    = refusal{http.StatusPaymentRequired, object{"error": "Rate limited", "reasons": []string{"not-enough-credits"}}}
)

func refuse(status int, format string, args ...any) refusal {
	return refusal{status, object{"detail": fmt.Sprintf(format, args...)}}
}

// serve runs handle under the lock. Its answer is a refusal, a run to stream, or JSON.
func (c *Cloud) serve(handle func(*http.Request) any) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c.mu.Lock()
		defer c.mu.Unlock()
		switch answer := handle(r).(type) {
		case refusal:
			reply(w, answer.status, answer.body)
		case reading:
			c.stream(r.Context(), w, answer)
		default:
			reply(w, http.StatusOK, answer)
		}
	}
}

func (c *Cloud) newID(kind string) string {
	c.lastID++
	return fmt.Sprintf("%s-00000000-0000-4000-8000-%012d", kind, c.lastID)
}

// page picks from all, which is oldest first. The default order is newest first, and the cursors follow the order.
func page[T any](all []T, id func(T) string, r *http.Request) []T {
	query, found := r.URL.Query(), []T{}
	limit, _ := strconv.Atoi(query.Get("limit"))
	past := query.Get("after") == ""
	for i := range all {
		if query.Get("order") != "asc" {
			i = len(all) - 1 - i
		}
		if id(all[i]) == query.Get("before") || len(found) == cmp.Or(limit, 50) {
			break
		}
		if past {
			found = append(found, all[i])
		}
		past = past || id(all[i]) == query.Get("after")
	}
	return found
}
