package letta_test

import (
	"context"
	"strings"
	"testing"

	"hypervigilant/internal/testkit/standin"
	"hypervigilant/internal/tool"
)

// A provider that drops old messages reports a small prompt, so the results are sized as they pass.
func TestResultsCountTowardsTheWantedPrompt(t *testing.T) {
	call, last := standin.Use("Note", "{}"), standin.Say("Done.")
	call.Tokens, last.Tokens = 3000, 6500
	f := newFixture(t, standin.Play(call, last))
	f.box.run = func(context.Context, tool.Call) tool.Result { return tool.Result{Text: strings.Repeat("7", 6000)} }
	if got := f.wantReply("hello", "Done.").Wanted; got < 9000 || got > 9100 {
		t.Errorf("wanted %d tokens", got)
	}
}
