// Package standin holds what tests, demos and benchmarks put around the real App Server: a scripted
// model, a stand-in for Letta Cloud's HTTP API, and a proxy that breaks connections. All listen on
// loopback. None is a language model or the real service.
package standin

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// The handles under which a server offers the scripted model.
const (
	Handle      = provider + "/stand-in"
	SmallHandle = provider + "/stand-in-small"

	provider = "openai-compatible"
)

// A model counts its prompt in proportion to the request, and each answer the same.
const (
	bytesPerToken    = 4
	completionTokens = 10
)

// Step is one answer of the model. The zero Step is an empty reply.
type Step struct {
	Text   string
	Calls  []Call
	Status int             // if set, the request fails with this HTTP status and Text as its message
	Cut    bool            // the stream breaks off after Text
	Tokens int             // if set, the size of the prompt that it reports, as a provider does that has cut it
	Hold   <-chan struct{} // if set, nothing is sent until it is closed
}

// Call is a use of a tool, with its arguments as JSON.
type Call struct {
	Name      string
	Arguments string
}

// Say answers with text.
func Say(text string) Step { return Step{Text: text} }

// Use calls one tool. Arguments that are not already a string of JSON are marshalled.
func Use(name string, arguments any) Step {
	text, ok := arguments.(string)
	if !ok {
		text = encode(arguments)
	}
	return Step{Calls: []Call{{name, text}}}
}

// Fail answers with an HTTP error.
func Fail(status int, message string) Step { return Step{Status: status, Text: message} }

// Script decides each answer. It may be called concurrently.
type Script func(Request) Step

// OK is the answer of a model that has nothing to say. Where a verdict is asked for, it gives one.
func OK(r Request) Step {
	if step, ok := Trial(r); ok {
		return step
	}
	if slices.ContainsFunc(r.Messages, func(m Message) bool { return m.Role == "user" && strings.Contains(m.Text, "Verdict: clean") }) {
		return Say("ok\nVerdict: clean")
	}
	return Say("ok")
}

// Play answers with steps in order, and then always with OK.
func Play(steps ...Step) Script {
	var next atomic.Int64
	return func(r Request) Step {
		if i := int(next.Add(1)) - 1; i < len(steps) {
			return steps[i]
		}
		return OK(r)
	}
}

// Model is an OpenAI-compatible endpoint that answers from a script.
type Model struct {
	URL string // ends in /v1

	server *httptest.Server
	closed chan struct{}
	calls  atomic.Int64
	bytes  atomic.Int64

	mu         sync.Mutex
	script     Script
	requests   []Request
	unrecorded bool
}

// NewModel starts a model that records its requests.
func NewModel(script Script) *Model {
	m := &Model{script: script, closed: make(chan struct{})}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, object{"data": []object{{"id": "stand-in"}, {"id": "stand-in-small"}}})
	})
	mux.HandleFunc("POST /v1/chat/completions", m.complete)
	m.server = httptest.NewServer(mux)
	m.URL = m.server.URL + "/v1"
	return m
}

// SetScript replaces the script, and forgets the requests so far.
func (m *Model) SetScript(script Script) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script, m.requests = script, nil
}

// Received is the bytes of all requests so far.
func (m *Model) Received() int64 { return m.bytes.Load() }

// StopRecording is for long runs: each request holds its whole conversation.
func (m *Model) StopRecording() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.unrecorded, m.requests = true, nil
}

// Requests returns what the model has been asked, oldest first.
func (m *Model) Requests() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// Close ends held answers and stops listening.
func (m *Model) Close() {
	close(m.closed)
	m.server.Close()
}

// answer runs the script. It reports false if the asker left while the answer was held.
func (m *Model) answer(ctx context.Context, r Request) (Step, bool) {
	m.mu.Lock()
	script := m.script
	if !m.unrecorded {
		m.requests = append(m.requests, r)
	}
	m.mu.Unlock()
	step := script(r)
	if step.Hold == nil {
		return step, true
	}
	select {
	case <-step.Hold:
		return step, true
	case <-ctx.Done():
	case <-m.closed:
	}
	return step, false
}

func (m *Model) callID() string { return fmt.Sprintf("call_%d", m.calls.Add(1)) }

func (m *Model) complete(w http.ResponseWriter, r *http.Request) {
	request, err := readRequest(r.Body, time.Now())
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	m.bytes.Add(int64(len(request.Body)))
	step, ok := m.answer(r.Context(), request)
	if !ok {
		return
	}
	if step.Status != 0 {
		reply(w, step.Status, object{"error": object{"message": step.Text}})
		return
	}
	chunk := func(choice, usage object) {
		emit(w, encode(object{"id": "stand-in", "object": "chat.completion.chunk", "choices": []object{choice}, "usage": usage}))
	}
	chunk(object{"delta": object{"role": "assistant", "content": step.Text}}, nil)
	if step.Cut {
		return
	}
	finish := "stop"
	for i, call := range step.Calls {
		finish = "tool_calls"
		function := object{"name": call.Name, "arguments": call.Arguments}
		chunk(object{"delta": object{"tool_calls": []object{{"index": i, "id": m.callID(), "type": "function", "function": function}}}}, nil)
	}
	chunk(object{"delta": object{}, "finish_reason": finish}, usage(request, step))
	emit(w, "[DONE]")
}

// object is JSON that only goes out.
type object map[string]any

// usage rounds to hundreds, so that no prompt happens to have the size of a window.
func usage(r Request, step Step) object {
	size := 0 // of the context, which a request to Letta Cloud does not repeat
	for _, m := range r.Messages {
		size += len(m.Text)
	}
	prompt := cmp.Or(step.Tokens, (max(size, len(r.Body))/bytesPerToken/100+1)*100)
	return object{"prompt_tokens": prompt, "completion_tokens": completionTokens, "total_tokens": prompt + completionTokens}
}

func encode(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(data)
}

func reply(w http.ResponseWriter, status int, v any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = fmt.Fprint(w, encode(v))
}

// emit sends one server-sent event.
func emit(w http.ResponseWriter, data string) {
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = fmt.Fprintf(w, "data: %s\n\n", data)
	_ = http.NewResponseController(w).Flush()
}
