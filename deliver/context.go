package deliver

import (
	"context"
	"errors"
	"math/bits"

	"hypervigilant/internal/event"
	"hypervigilant/internal/letta"
	"hypervigilant/internal/store"
)

// A provider that cuts a prompt to fit says nothing of it, but reports a prompt that
// fills the window. Where the server has the window wrong, the real one is a power of two.
const (
	cutMargin      = 2
	smallestWindow = 2048
)

// isCut reports a prompt of a size that suggests that it was cut.
func isCut(prompt, window int64) bool {
	fills := func(window int64) bool { return window-cutMargin <= prompt && prompt <= window }
	return prompt >= smallestWindow-cutMargin && (fills(window) || fills(1<<bits.Len64(uint64(prompt-1))))
}

// isFull reports a conversation that is due a summary, and that would gain enough by one.
func (a *attempt) isFull() bool {
	limit := a.Limits.ContextTokens
	if window := a.window(); window > 0 {
		limit = min(limit, window/2)
	}
	return limit > 0 && a.context.Tokens > limit && a.context.Tokens-a.context.Floor > limit/2
}

// summarise makes room in the conversation. A server that cannot is no reason to keep changes back.
func (a *attempt) summarise(ctx context.Context) error {
	read := a.context.Tokens
	a.context = store.Context{}
	summary, err := a.session.Summarise(ctx)
	switch {
	case err == nil:
		// The server reports no usage for a summary, so this is an estimate.
		written := Tokens(int64(len(summary)))
		a.turn.Usage.Add(event.Usage{Prompt: read, Completion: written, Total: read + written})
	case ctx.Err() != nil || errors.Is(err, letta.ErrTimeout) || errors.Is(err, letta.ErrDisconnected):
		return err
	default:
		a.narrator.warn("the conversation could not be summarised: " + a.describe(err))
	}
	return nil
}

// noteSize records how large the conversation is after a message of that many bytes.
func (a *attempt) noteSize(outcome letta.Outcome, bytes int) {
	if outcome.Context == 0 { // the model took no step
		return
	}
	if a.context.Tokens == 0 {
		a.context.Floor = max(0, outcome.FirstPrompt-Tokens(int64(bytes)))
	}
	a.context.Tokens = outcome.Context
}
