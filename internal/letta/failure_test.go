package letta

import (
	"errors"
	"strings"
	"testing"

	"hypervigilant/internal/problem"
)

func TestCauses(t *testing.T) {
	for text, want := range map[string]cause{
		`400: {"message":"This model's maximum context length is 8192 tokens"}`:      tooLarge,
		`400: {"code":"context_length_exceeded"}`:                                    tooLarge,
		`prompt is too long: 210000 tokens > 200000 maximum`:                         tooLarge,
		`413: Payload Too Large`:                                                     tooLarge,
		`400: {"code":"content_filter"}`:                                             forbidden,
		`429: Request too large for model on tokens per min (TPM)`:                   outage,
		`413 {"error":{"code":"rate_limit_exceeded","message":"Request too large"}}`: outage,
		`429: {"type":"insufficient_quota","message":"Sorry"}`:                       noCredit,
		`400: Your credit balance is too low`:                                        noCredit,
		`401: Incorrect API key`:                                                     badKey,
		`500: the maximum context length needs more memory`:                          outage,
		`400: bad value for the context window`:                                      unknown,

		// As llama-server 9222 and Ollama 0.24 fail, through the App Server.
		`400: {"code":400,"message":"request (33473 tokens) exceeds the available context size (8192 tokens), try increasing it","type":"exceed_context_size_error","n_ctx":8192}`: tooLarge,
		`400: {"message":"registry.ollama.ai/library/plain:latest does not support tools","type":"api_error","param":null,"code":null}`:                                            noTools,
		`Unable to load Ollama model "m" to determine its served context window. Refusing to send the prompt because Ollama may silently truncate it.`:                             cannotLoad,
		`The system prompt and tool definitions need about 5,000 tokens, but "m" is served with a 4,096-token context window.`:                                                     windowIsFull,
	} {
		f := failure{Message: text}
		if got := f.cause(); got != want {
			t.Errorf("%s: cause %d, want %d", text, got, want)
		}
		if errors.Is(f.err(true), ErrRefused) {
			t.Errorf("%q refuses a message that the model had begun", text)
		}
		if got := errors.Is(f.err(false), ErrRefused); got != (want == tooLarge || want == forbidden) {
			t.Errorf("%s: refused = %t", text, got)
		}
	}
}

func TestCausesOnLettaCloud(t *testing.T) {
	const fixed = "An error occurred with the LLM request."
	for f, want := range map[failure]cause{
		{Type: "llm_error", Message: fixed, Detail: "prompt is too long: 210000 tokens"}:           tooLarge,
		{Type: "llm_error", Message: fixed, Detail: "bad parameter"}:                               unknown,
		{Type: "llm_rate_limit", Detail: "Request too large for this minute"}:                      outage,
		{stopReason: "insufficient_credits"}:                                                       noCloudCredit,
		{stopReason: "context_window_overflow_in_system_prompt", Detail: "exceeds context window"}: windowIsFull,
	} {
		if got := f.cause(); got != want {
			t.Errorf("%+v: cause %d, want %d", f, got, want)
		}
	}
}

func TestAnOutageOfLettaCloudIsNoFaultOfTheSetup(t *testing.T) {
	err := commandError("conversation_retrieve", `502 {"detail":"authentication service: conversation store not found"}`)
	if problem.IsSetup(err) || errors.Is(err, ErrConversationGone) || strings.Contains(err.Error(), "{") {
		t.Errorf("got %v", err)
	}
}

func TestWhatTheServerWouldRetryIsNoRefusal(t *testing.T) {
	if got := (failure{Message: "socket hang up: too many tokens in flight", Retryable: true}).cause(); got != outage {
		t.Errorf("cause %d", got)
	}
}

func FuzzParseAnswer(f *testing.F) {
	f.Add(`400: {"code":400,"message":"too long","type":"x"}`)
	f.Add(`529 {"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`)
	f.Fuzz(func(t *testing.T, message string) {
		if a := parseAnswer(message); a.text == "" && message != "" || a.status == 0 && a.text != message {
			t.Errorf("got %+v", a)
		}
	})
}
