// Package provider asks Ollama and llama-server what the App Server cannot tell: whether they are
// running, whether a model loads and has tools, and which window they really serve.
package provider

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"hypervigilant/internal/config"
	"hypervigilant/internal/letta"
	"hypervigilant/internal/problem"
)

const (
	askTimeout  = 20 * time.Second
	loadTimeout = 10 * time.Minute
)

// defaults are where the App Server looks for a provider that was added without a URL, or not at all.
var defaults = map[string]struct {
	program       letta.Program
	variable, url string
}{
	"ollama":    {letta.Ollama, "OLLAMA_BASE_URL", "http://localhost:11434"},
	"llama-cpp": {letta.LlamaCpp, "LLAMA_CPP_BASE_URL", "http://localhost:8080"},
}

var howToStart = map[letta.Program]string{
	letta.Ollama:   "Start Ollama, with its app or `ollama serve`.",
	letta.LlamaCpp: "Start `llama-server --jinja --ctx-size 32768 --model FILE`.",
}

// Endpoint is where a provider listens.
type Endpoint struct {
	program letta.Program // empty until it is known
	root    string        // the URL without /v1
}

// Find returns the endpoint of a provider, given those that the agent store names. It has none for a
// provider that this package cannot ask, such as a hosted one.
func Find(provider string, added map[string]string) (Endpoint, bool) {
	provider = strings.ReplaceAll(provider, ".", "-")
	known, ok := defaults[provider]
	address := cmp.Or(added[provider], os.Getenv(known.variable), known.url)
	u, err := url.Parse(address)
	if err != nil || !ok && (provider != letta.Compatible || !config.IsLoopback(address)) {
		return Endpoint{}, false
	}
	u.Host = strings.ToLower(u.Host) // Go sends LOCALHOST through a proxy, but not localhost
	return Endpoint{known.program, strings.TrimSuffix(strings.TrimRight(u.String(), "/"), "/v1")}, true
}

// Measure returns the model with the window that it is served with. Ollama loads it for that, as it
// would for a turn. A provider that keeps this to itself, as behind a key, leaves the model as it is.
func (e Endpoint) Measure(ctx context.Context, model letta.Model) (letta.Model, error) {
	offered, err := e.list(ctx)
	if err != nil {
		return model, unlessLocked(err)
	}
	if e.program == "" {
		model.Behind = e.identify(ctx, offered)
	}
	window := 0
	if model.Program() == letta.Ollama {
		window, err = e.loadInOllama(ctx, model.Name())
	}
	for _, m := range offered {
		if m.ID == model.Name() {
			window = cmp.Or(m.Meta.Window, window)
		}
	}
	if model.Measured = window > 0; model.Measured {
		model.ContextWindow = window
	}
	return model, err
}

// Check says why the provider offers no model, or is nil if it does.
func (e Endpoint) Check(ctx context.Context) error {
	offered, err := e.list(ctx)
	switch {
	case err != nil || len(offered) > 0:
		return unlessLocked(err)
	case e.program == letta.Ollama:
		return problem.New("Fetch one that can call tools, such as with `ollama pull qwen3`.", "Ollama is running, but has no model")
	}
	return problem.New("Give it a model that can call tools.", "%s is running, but has no model", e.name())
}

// listed is a model in the list that OpenAI's protocol has.
type listed struct {
	ID    string `json:"id"`
	Owner string `json:"owned_by"`
	Meta  struct {
		Window int `json:"n_ctx"` // llama-server's, for one request
	} `json:"meta"`
}

func (e Endpoint) list(ctx context.Context) ([]listed, error) {
	var answer struct{ Data []listed }
	err := e.ask(ctx, askTimeout, "/v1/models", nil, &answer)
	return answer.Data, err
}

func (e Endpoint) identify(ctx context.Context, offered []listed) letta.Program {
	if len(offered) > 0 && offered[0].Owner == "llamacpp" {
		return letta.LlamaCpp
	}
	if running, err := e.runningInOllama(ctx); err == nil && running != nil {
		return letta.Ollama
	}
	return ""
}

func (e Endpoint) name() string { return cmp.Or(string(e.program), "the model's provider") }

// refusal is an answer with an HTTP error.
type refusal struct {
	status int
	text   string
}

func (r *refusal) Error() string { return r.text }

// unlessLocked drops a refusal of the list of models, unless it says that the provider is in trouble.
// The App Server may have a key that we lack.
func unlessLocked(err error) error {
	if r, ok := errors.AsType[*refusal](err); ok && r.status < http.StatusInternalServerError {
		return nil
	}
	return err
}

// ask gets a page, or posts a question to it, and reads the JSON that comes back.
func (e Endpoint) ask(ctx context.Context, timeout time.Duration, page string, question, answer any) error {
	method, body := http.MethodGet, []byte(nil)
	if question != nil {
		method = http.MethodPost
		body, _ = json.Marshal(question)
	}
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(limited, method, e.root+page, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Close = true // a kept connection would fail once after each restart of the provider
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return cmp.Or(ctx.Err(), problem.New(cmp.Or(howToStart[e.program], "Start it."), "%s does not answer at %s", e.name(), request.URL.Host))
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		var said struct{ Error string }
		_ = json.NewDecoder(response.Body).Decode(&said) // without Ollama's words, the status must do
		return &refusal{response.StatusCode, cmp.Or(said.Error, fmt.Sprintf("%s answered %s", e.name(), response.Status))}
	}
	if err := json.NewDecoder(response.Body).Decode(answer); err != nil {
		return &refusal{response.StatusCode, fmt.Sprintf("%s gave no JSON for %s", e.name(), page)}
	}
	return nil
}
