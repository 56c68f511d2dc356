package deliver

import (
	"context"
	"errors"

	"hypervigilant/internal/event"
	"hypervigilant/internal/letta"
	"hypervigilant/internal/store"
)

// smallestWindow is the smallest that a provider serves by default.
const smallestWindow = 2048

// isCut reports a turn of which the provider has silently kept only what fits. Ollama does that in two ways:
// it drops the oldest messages, which only wanted can show, and then the front of the last one,
// which makes the prompt exactly as large as the window.
func isCut(model letta.Model, prompt, wanted int64) bool {
	window := int64(model.ContextWindow)
	switch {
	case prompt > 0 && prompt == window:
		return true
	case model.Program() == letta.Ollama && window > 0 && wanted > window:
		return true
	case model.Measured || !model.IsSerial() && model.Provider() != letta.Compatible:
		return false
	}
	// The window is only assumed, and the real one is most likely a power of two.
	return prompt >= smallestWindow && prompt&(prompt-1) == 0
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
		a.context.Empty = true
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
	wasEmpty := a.context.Empty
	if a.context.Empty = false; outcome.Context == 0 { // the model took no step
		return
	}
	if wasEmpty {
		a.context.Floor = max(0, outcome.FirstPrompt-Tokens(int64(bytes)))
	}
	a.context.Tokens = outcome.Context
}
