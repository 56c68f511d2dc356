package letta

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"sync"

	"hypervigilant/internal/display"
	"hypervigilant/internal/problem"
)

// What callers tell apart with errors.Is.
var (
	ErrAgentNotFound    = errors.New("no such agent")
	ErrConversationGone = errors.New("the conversation is gone")
	ErrUnauthorized     = errors.New("the credential was refused")
	ErrDisconnected     = errors.New("no connection to the Letta server")
	// ErrRefused is a message that failed for its own size or content, so sending it again cannot help.
	ErrRefused = errors.New("the message was refused")
	// ErrNoRoom is a window, or a reply's length, that ran out after the model had begun.
	ErrNoRoom  = errors.New("the model ran out of room")
	ErrNoTools = errors.New("the model cannot call tools")
	// ErrSummarised is the ErrRefused of a message that the server summarised, with all before it, unread.
	ErrSummarised = fmt.Errorf("%w: it did not fit the model's context window", ErrRefused)
	// ErrDuplicate is a message id that the server has had before. Nothing ran.
	ErrDuplicate  = errors.New("the server already has this message")
	ErrStepLimit  = errors.New("the turn reached its step limit")
	ErrTimeout    = errors.New("the turn ran out of time")
	ErrEmptyReply = errors.New("the model gave an empty reply")

	errCancelled = errors.New("the turn was cancelled on the server")
)

// The server refuses a command in prose.
var (
	saysUnauthorized     = pattern(`^40[13]\b|unauthorized|(invalid|incorrect|missing) (letta_)?api.key|authentication`)
	saysAgentGone        = pattern(`\bagent\b[^\n]{0,120}not.found`)
	saysConversationGone = pattern(`\bconversation\b[^\n]{0,120}(not.found|belongs to)`)
	saysNotFound         = pattern(`^4(04|22)\b`)
)

func pattern(expr string) func(string) bool {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?i)" + expr) })
	return func(text string) bool { return compiled().MatchString(text) }
}

func unauthorized(detail string) error {
	return problem.Setup("Check the key or token in .env or the environment.", "%w: %s", ErrUnauthorized, detail)
}

func agentNotFound(detail string) error {
	return problem.Setup("Correct agent_id, or run `hypervigilant init --create-agent` for an agent of your own.", "%w: %s", ErrAgentNotFound, detail)
}

// commandError words a command's refusal.
func commandError(command, text string) error {
	answer := parseAnswer(text)
	text = shorten(answer.text)
	switch {
	case answer.status >= http.StatusInternalServerError:
		return problem.New("Check the network, or try again later.", "Letta Cloud does not answer: %s", text)
	case saysUnauthorized(text):
		return unauthorized(text)
	case saysConversationGone(text), saysNotFound(text) && command == "conversation_retrieve":
		return fmt.Errorf("%w: %s", ErrConversationGone, text)
	case saysAgentGone(text), saysNotFound(text) && command == "agent_retrieve":
		return agentNotFound(text)
	}
	return fmt.Errorf("the Letta server refused %s: %s", command, text)
}

// shorten makes one line of an error that may quote a whole request.
func shorten(text string) string { return display.ClipLine(text, 600) }
