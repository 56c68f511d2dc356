package deliver

import (
	"slices"
	"testing"

	"hypervigilant/internal/letta"
	"hypervigilant/internal/store"
)

func TestIsCut(t *testing.T) {
	ollama := letta.Model{Handle: "ollama/m", ContextWindow: 12_000, Measured: true}
	unloaded := letta.Model{Handle: "ollama/m", ContextWindow: 128_000}
	llama := letta.Model{Handle: "openai-compatible/m", ContextWindow: 12_000, Measured: true, Behind: letta.LlamaCpp}
	hosted := letta.Model{Handle: "anthropic/m", ContextWindow: 200_000}
	for name, c := range map[string]struct {
		model          letta.Model
		prompt, wanted int64
		cut            bool
	}{
		"fills the window":              {ollama, 12_000, 0, true},
		"just fits":                     {ollama, 11_999, 11_999, false},
		"lost its oldest messages":      {ollama, 9_000, 13_000, true},
		"a power of two, by chance":     {ollama, 4096, 0, false},
		"the same, with a hosted model": {hosted, 4096, 0, false},
		"the same, in an assumed one":   {unloaded, 4096, 0, true},
		"llama-server refuses instead":  {llama, 9_000, 13_000, false},
	} {
		if got := isCut(c.model, c.prompt, c.wanted); got != c.cut {
			t.Errorf("%s: cut = %t", name, got)
		}
	}
}

func TestRunningOutOfRoomBlocksNothing(t *testing.T) {
	for failures, want := range map[int]store.Outcome{1: store.Delivered, 99: store.Unread} {
		inBubble(t, func(r *rig) {
			r.agent.answer = func(n int, _ sent) (letta.Outcome, error) {
				if n < failures {
					return letta.Outcome{}, letta.ErrNoRoom
				}
				return letta.Outcome{Reply: "ok"}, nil
			}
			r.save("a", "project")
			r.drain()
			if got := r.outcomes(); len(r.agent.sent) != 2 || r.agent.summaries != 1 || r.agent.conversations != 1 || !slices.Equal(got, []store.Outcome{want}) {
				r.Errorf("%d messages and %d summaries, logged as %v", len(r.agent.sent), r.agent.summaries, got)
			}
		})
	}
}
