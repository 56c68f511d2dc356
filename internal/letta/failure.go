package letta

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"hypervigilant/internal/problem"
)

// A cause is why a turn failed. Only tooLarge and forbidden blame the message.
type cause int

const (
	unknown       cause = iota
	outage              // passes by itself
	badKey              // of the model's provider
	noCredit            // a quota or a balance is used up
	noCloudCredit       // the same, in the Letta Cloud account
	noModel             // the provider does not offer it
	cannotLoad          // Ollama is off, lacks the model, or lacks the memory for it
	noTools             // the model cannot call any
	windowIsFull        // before any message: the agent's own prompt fills it
	tooLarge
	forbidden // by the provider's rules on content
	conversationGone
)

// failure is what the server says about a failed turn.
type failure struct {
	Type       string `json:"error_type"`
	Message    string `json:"message"`
	Detail     string `json:"detail"` // on Letta Cloud, where Message is one sentence for each Type
	Retryable  bool   `json:"-"`      // the server's own judgement, on a local agent store
	stopReason string
}

// causeOfName knows stop reasons, the server's error types, and the types and codes in a provider's answer.
var causeOfName = map[string]cause{
	"llm_authentication": badKey, "authentication_error": badKey, "invalid_api_key": badKey,
	"insufficient_quota": noCredit,
	"rate_limit_error":   outage, "rate_limit_exceeded": outage, "overloaded_error": outage, "unavailable_error": outage,
	"llm_rate_limit": outage, "llm_timeout": outage, "stream_incomplete": outage,
	"insufficient_credits": noCloudCredit, "context_window_overflow_in_system_prompt": windowIsFull,
	"model_not_found":           noModel,
	"exceed_context_size_error": tooLarge, "context_length_exceeded": tooLarge, "request_too_large": tooLarge,
	"content_filter": forbidden, "content_policy_violation": forbidden, "invalid_prompt": forbidden,
}

var causeOfStatus = map[int]cause{
	http.StatusUnauthorized: badKey, http.StatusForbidden: badKey, http.StatusPaymentRequired: noCredit,
	http.StatusRequestTimeout: outage, http.StatusTooManyRequests: outage, http.StatusRequestEntityTooLarge: tooLarge,
}

// causeOfWording is the last resort, in order. Those that blame the message come last, and are narrow:
// many failures mention a context window.
var causeOfWording = []struct {
	says  func(string) bool
	cause cause
}{
	{pattern(`refusing to send the prompt`), cannotLoad},
	{pattern(`system prompt and tool definitions need`), windowIsFull},
	{pattern(`does not support tools|tools param requires|support tool use`), noTools},
	{pattern(`letta\.com/preferences/usage|not-enough-credits`), noCloudCredit}, // all that the server passes on of a 402
	{saysUnauthorized, badKey},
	{pattern(`quota|credit|billing`), noCredit},
	{pattern(`rate.?limit|per min|overloaded`), outage},
	{pattern(`unknown model|model (\S+ )?not found`), noModel},
	{saysConversationGone, conversationGone},
	{saysTooLarge, tooLarge},
	{pattern(`content.(filter|policy|management)`), forbidden},
}

var saysTooLarge = pattern(`maximum context length|context.(length|window|size).{0,20}exceeded|exceed.{0,40}context.(length|window|size)|` +
	`(prompt|input) is too long|too many tokens|(request|payload|entity).too.large|frame exceeds`)

// text is the most exact that the server has said.
func (f failure) text() string {
	if f.Type == "local_backend_error" || causeOfName[f.Type] == windowIsFull {
		return f.Message
	}
	return cmp.Or(f.Detail, f.Message)
}

// cause goes by what is most certain first: names, then the HTTP status, then the wording.
func (f failure) cause() cause {
	answer := parseAnswer(f.text())
	named := cmp.Or(causeOfName[f.stopReason], causeOfName[f.Type], causeOfName[answer.code], causeOfName[answer.kind], causeOfStatus[answer.status])
	switch {
	case named != unknown:
		return named
	case f.Retryable:
		return outage
	}
	for _, wording := range causeOfWording {
		if wording.says(f.text()) {
			if answer.status >= http.StatusInternalServerError && (wording.cause == tooLarge || wording.cause == forbidden) {
				return outage
			}
			return wording.cause
		}
	}
	return unknown
}

// err words the failure. None is a setup error: each is put right outside this program, and the next attempt
// then works. A message that the model has begun to work on was not refused.
func (f failure) err(begun bool) error {
	text := shorten(cmp.Or(parseAnswer(f.text()).text, f.stopReason))
	failed := func(cure string) error { return problem.New(cure, "the model failed: %s", text) }
	switch cause := f.cause(); {
	case cause == tooLarge && begun:
		return fmt.Errorf("%w: %s", ErrNoRoom, text)
	case cause == tooLarge:
		return fmt.Errorf("%w for its size: %s", ErrRefused, text)
	case cause == forbidden && !begun:
		return fmt.Errorf("%w: %s", ErrRefused, text)
	case cause == conversationGone:
		return fmt.Errorf("%w: %s", ErrConversationGone, text)
	case cause == noTools:
		return problem.New("Set model to one that can.", "%w: %s", ErrNoTools, text)
	case cause == badKey:
		return failed("Check the key of the model's provider.")
	case cause == noCredit:
		return failed("Check the plan and the balance with the model's provider.")
	case cause == noCloudCredit:
		reason, _, _ := strings.Cut(text, ". ") // the rest is advice for users of Letta Code
		return problem.New("Add credits or a provider's key in Letta Cloud, or set model to one that the plan covers.", "Letta Cloud refused the turn: %s", reason)
	case cause == noModel:
		return failed("Check that the provider is running and offers it, or set model in the configuration.")
	case cause == cannotLoad:
		return failed("Check that Ollama is running and can load the model; `hypervigilant doctor` tries that.")
	case cause == windowIsFull:
		return failed("Choose a model with a larger window, or an agent with a shorter prompt.")
	}
	return fmt.Errorf("the model failed: %s", text)
}

// answer is a provider's HTTP error.
type answer struct {
	status     int
	kind, code string
	text       string // for a person
}

// parseAnswer reads the form in which the server passes one on: `400: {"type":…,"message":…}`. Any other text stays as it is.
func parseAnswer(message string) answer {
	a := answer{text: message}
	head, rest, _ := strings.Cut(message, " ")
	if a.status, _ = strconv.Atoi(strings.TrimSuffix(head, ":")); a.status == 0 {
		return a
	}
	type fields struct{ Type, Code, Message, Detail string }
	var body struct {
		fields
		Error fields
	}
	_ = json.Unmarshal([]byte(rest), &body) // a field of another type, such as a numeric code, is left empty
	said := cmp.Or(body.Error, body.fields)
	a.kind, a.code = said.Type, said.Code
	if text := cmp.Or(said.Message, said.Detail); text != "" {
		a.text = fmt.Sprintf("%d: %s", a.status, text)
	}
	return a
}
